#!/usr/bin/env bash
# A program's macros, defined before any public header, neither break it nor are lost in it.
source "$SHEAF_TEST_SUPPORT"
include=$SHEAF_SOURCE_DIR/include
"$SHEAF_SOURCE_DIR/tests/structure/header_names.sh" >names
for name in N T Dimensions width; do grep -qx $name names || fail "$name is not among the names"; done

while read -r header; do
  [[ $(grep -A 1 -x '#pragma once' "$header") == *prologue.hpp* && $(tail -n 1 "$header") == *epilogue.hpp* ]] ||
    fail "$header must start with prologue.hpp and end with epilogue.hpp"
done < <(find "$include/sycl" -name '*.hpp' ! -path '*/sycl/detail/*' ! -name version.hpp)

{
  sed 's/.*/#define & 7/' names
  printf '#include <%s>\n' sycl/vec.hpp sycl/sycl.hpp
  sed 's/.*/static_assert(& == 7);/' names
} >macros.cpp
for compiler in "$SHEAF_CLANG" g++; do
  $compiler -std=c++20 -DSYCL_SIMPLE_SWIZZLES -fsyntax-only -I"$include" macros.cpp ||
    fail "if a header has a new name, run tests/structure/header_names.sh --write"
done
