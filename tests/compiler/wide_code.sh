#!/usr/bin/env bash
# Which CPU kernels run in vectors, and the remarks on those that do not.
# shellcheck source=tests/support/shell.sh
source "$SHEAF_TEST_SUPPORT"

cat >kernels.cpp <<'SOURCE'
#include <sycl/sycl.hpp>
float halved(float x) {
  while (x > 1) x = sycl::sqrt(x) / 2;
  return x;
}
void launch(sycl::queue& q, float* x, int* n, int size) {
  q.parallel_for<class plain>(size, [=](size_t i) { x[i] = halved(x[i]); });
  q.parallel_for<class grouped>(sycl::nd_range<1>(size, 64), [=](sycl::nd_item<1> item) {
    float own = halved(x[item.get_global_id(0)]);
    if (item.get_sub_group().get_group_linear_id() == 0) own = sycl::select_from_group(item.get_sub_group(), own, n[item.get_local_id(0)]);
    x[item.get_global_id(0)] = own;
  });
  q.submit([&](sycl::handler& h) {
    h.parallel_for_work_group<class nested>(sycl::range<1>(size), sycl::range<1>(64), [=](sycl::group<1> group) {
      group.parallel_for_work_item([&](sycl::h_item<1> item) { x[item.get_global_id(0)] = halved(x[item.get_global_id(0)]); });
    });
  });
  q.parallel_for<class spinning>(size, [=](size_t i) {
    sycl::atomic_ref<int, sycl::memory_order::acq_rel, sycl::memory_scope::device> flag(*n);
    while (flag.load() == 0) x[i] += 1;
  });
  q.parallel_for<class parting>(sycl::nd_range<1>(size, 64), [=](sycl::nd_item<1> item) {
    if (x[item.get_global_id(0)] > 0) return;
    item.barrier();
    x[item.get_global_id(0)] = 1;
  });
  q.parallel_for<class summed>(size, sycl::reduction(x, sycl::plus<>()), [=](sycl::id<1> i, auto& sum) { sum += halved(n[i]); });
}
SOURCE

build() {
  rm -rf images
  sheaf++ -O2 "$@" -c kernels.cpp 2>remarks
  sheaf-inspect --extract images kernels.o >/dev/null
}
# code LEVEL KERNEL
code() { objdump --disassemble images/*."$1".elf | awk -v name="$2" '/^[0-9a-f]+ </ { wanted = $0 ~ name } wanted'; }

build -Rpass-missed=sheaf-vectorize --offload-arch={x86-64,x86-64-v3,x86-64-v4}
for kernel in plain grouped nested summed; do
  grep -q 'vsqrtps.*ymm' <(code x86-64-v3 $kernel) || fail "$kernel has no vectors with AVX2"
  grep -q 'vsqrtps.*zmm' <(code x86-64-v4 $kernel) || fail "$kernel has no vectors with AVX-512"
  expect_no_output sqrtps code x86-64 $kernel
done
expect_output vperm code x86-64-v3 grouped
grep -q '^kernels.cpp:20:.*remark.*waiting for another' remarks || fail "no remark on the spin in: $(<remarks)"
grep -q '^kernels.cpp:24:.*remark.*come here together' remarks || fail "no remark on the barrier in: $(<remarks)"
[[ $(grep -c remark: remarks) == 2 ]] || fail "more remarks: $(<remarks)"

build --offload-arch=x86-64-v3 --sheaf-disable=wide-items
[[ ! -s remarks ]] || fail "remarks that nobody asked for: $(<remarks)"
expect_no_output sqrtps code x86-64-v3 .
