#!/usr/bin/env bash
# Flags that are meant for host code leave a kernel's code as it is, and still reach the host's.
# shellcheck source=tests/support/shell.sh
source "$SHEAF_TEST_SUPPORT"
[[ $SHEAF_CUDA_ROOT ]] || skip "no CUDA toolkit"

cat >kernel.cpp <<'SOURCE'
#include <sycl/detail/kernel_entry.hpp>
struct reverse {
  void operator()() const {
    float *const all = data, kept[6];
    for (unsigned i = 0; i < 6; ++i) kept[i] = all[i] / 3;
    for (unsigned i = 0; i < 6; ++i) all[i] = kept[i] < 1 ? __builtin_sqrtf(kept[5 - i]) : float(i);
#pragma nounroll
    for (unsigned i = 0; i < 4; ++i) all[8 + i] += 1;
  }
  float* data;
};
auto* slot = sycl::detail::slot_of_entry<reverse, reverse, reverse, sheaf::abi::kernel_kind::single_task, 1>();
void on_host(volatile int* out) { for (int i = 0; i < 4; ++i) *out = 12345; }
SOURCE

# The kernel's accesses, arithmetic and loops, counted.
work_with() {
  sheaf++ --offload-arch=compute_90 -ffp-contract=off "$@" -c kernel.cpp
  rm -rf images
  sheaf-inspect --extract images kernel.o >/dev/null
  grep -ahoE '(ld|st)\.(global|local)|(div|sqrt|add)\.rn\.f32|nounroll|call' images/*.ptx | sort | uniq -c
}
usual=$(work_with -O2)
[[ $usual == *'1 nounroll'* && $usual != *local* ]] || fail "at -O2 the kernel has $usual"
while read -ra flags; do
  found=$(work_with "${flags[@]}")
  [[ $found == "$usual" ]] || fail "with ${flags[*]} the kernel has $found, and not $usual"
done <<'FLAGS'
-O0
-O1
-Og
-Oz -fno-inline -fno-builtin
-O2 -fno-unroll-loops -fno-vectorize
-O2 -frounding-math -ftrapping-math
-O0 -fprofile-generate -finstrument-functions
-O0 -fprofile-generate -fprofile-update=atomic -fpseudo-probe-for-profiling
-O1 -ftrapv -fsanitize=address,undefined -fstack-protector-all -pg
-O2 --sheaf-device-parse -fopenmp-simd -mfpmath=sse -mfunction-return=thunk-extern -fcf-protection=full
-O2 --sheaf-device-parse -fopenmp -mcmodel=large -mprefer-vector-width=512
FLAGS

host_stores() { sheaf++ --offload-arch=x86-64 "$@" -S -o - kernel.cpp | grep -c 'movl.*12345'; }
[[ $(host_stores -O2) == 4 && $(host_stores -O2 -fno-unroll-loops) == 1 ]] || fail "the host's loop ignores the flag"
