#!/usr/bin/env bash
# headers.sh STANDARD: the public headers compile without a warning, and interface.cpp holds. Each also compiles
# alone: that is tried with the oldest standard, whose library headers include the least.
source "$SHEAF_TEST_SUPPORT"
flags=("-std=c++$1" -Wall -Wextra -Wpedantic -Werror -fsyntax-only -I"$SHEAF_SOURCE_DIR/include" -x c++)

find "$SHEAF_SOURCE_DIR/include" -name '*.hpp' ! -path '*/sycl/detail/*' ! -path '*/split_headers/*' \
  -printf '#include <%P>\n' | sort >all.cpp
"$SHEAF_CLANG" "${flags[@]}" all.cpp
[[ $1 != 17 ]] || while read -r line; do
  header=${line#*<}
  grep -qE '^(namespace|template)' "$SHEAF_SOURCE_DIR/include/${header%>}" || continue # it only forwards
  "$SHEAF_CLANG" "${flags[@]}" - <<<"$line" || echo "${line#* }" >>broken
done <all.cpp
[[ ! -e broken ]] || fail "these do not compile alone: $(xargs <broken)"

for compiler in "$SHEAF_CLANG" g++; do
  $compiler "${flags[@]}" "$SHEAF_SOURCE_DIR/tests/structure/interface.cpp"
done
