#!/usr/bin/env bash
# The library still has the soname and every symbol that it was released with.
source "$SHEAF_TEST_SUPPORT"
library=$SHEAF_PREFIX/lib/libsheaf.so

expect_output 'soname: [libsheaf.so.0]' readelf --dynamic "$library"
nm --dynamic --defined-only --just-symbols "$library" | sort >exported
sort --unique "$SHEAF_SOURCE_DIR"/tests/released/symbols-*.txt >released
comm -23 released exported >missing
[[ ! -s missing ]] || fail "programs built with a release need these: $(c++filt <missing)"
