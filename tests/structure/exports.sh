#!/usr/bin/env bash
# The library has a soname, exports only its interface, and needs nothing of LLVM or CUDA to load.
source "$SHEAF_TEST_SUPPORT"
library=$SHEAF_PREFIX/lib/libsheaf.so

expect_output 'soname: [libsheaf.so.' readelf --dynamic "$library"

nm --dynamic --defined-only --just-symbols "$library" | c++filt --no-params >exported
expect_output __sheaf_register cat exported
if grep -Ev '^([a-z -]+ (for|to) )?sycl::|^__sheaf_' exported; then fail "these are not part of the interface"; fi

for file in "$library" "$SHEAF_PREFIX"/lib/sheaf/libsheaf-c{pu,uda}.so; do
  [[ -e $file ]] || continue
  if readelf --dynamic "$file" | grep -E 'NEEDED.*lib(LLVM|clang|cuda|fmt|sheaf)'; then fail "$file needs too much"; fi
  if readelf --dynamic "$file" | grep -E 'PATH.*(\[:|::|:\])'; then fail "$file searches the working directory"; fi
done
