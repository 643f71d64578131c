#!/usr/bin/env bash
# headers.sh STANDARD: each public header compiles alone and without a warning, and interface.cpp holds.
source "$SHEAF_TEST_SUPPORT"
flags=("-std=c++$1" -Wall -Wextra -Wpedantic -Werror -fsyntax-only -I"$SHEAF_SOURCE_DIR/include" -x c++)

while read -r header; do
  "$SHEAF_CLANG" "${flags[@]}" - <<<"#include <$header>" || echo "$header" >>broken
done < <(find "$SHEAF_SOURCE_DIR/include" -name '*.hpp' ! -path '*/sycl/detail/*' ! -path '*/split_headers/*' \
  -printf '%P\n')
[[ ! -e broken ]] || fail "these do not compile alone: $(xargs <broken)"

for compiler in "$SHEAF_CLANG" g++; do
  $compiler "${flags[@]}" "$SHEAF_SOURCE_DIR/tests/structure/interface.cpp"
done
