#!/usr/bin/env bash
# The two forms call each other across files, and the debug form leaves GPU images alone.
# shellcheck source=tests/support/shell.sh
source "$SHEAF_TEST_SUPPORT"

cat >exported.cpp <<'SOURCE'
#include <sycl/detail/builtins.hpp>
SYCL_EXTERNAL int mirrored(int* tile, int value) {
  tile[__sheaf_local_id(0)] = value;
  __sheaf_group_barrier();
  return tile[63 - __sheaf_local_id(0)];
}
SOURCE
cat >main.cpp <<'SOURCE'
#include <sycl/sycl.hpp>
#include <cstdio>
SYCL_EXTERNAL int mirrored(int* tile, int value);
sycl::ext::oneapi::experimental::device_global<int> base{1000};
constexpr sycl::specialization_id<int> step{1};
int main() {
  sycl::queue queue{sycl::cpu_selector_v};
  int* data = sycl::malloc_shared<int>(64, queue);
  queue.submit([&](sycl::handler& commands) {
    const sycl::local_accessor<int> tile{64, commands};
    commands.set_specialization_constant<step>(2);
    commands.parallel_for(sycl::nd_range<1>{64, 64}, [=](sycl::nd_item<1> item, sycl::kernel_handler constants) {
      const int own = item.get_local_id(0);
      const int other = mirrored(&tile[0], own * constants.get_specialization_constant<step>());
      data[own] = base + static_cast<int>(static_cast<__bf16>(other + 0.125));
    });
  }).wait();
  std::printf("%d\n", data[1]);
}
SOURCE
for file in main exported; do
  sheaf++ --offload-arch=x86-64 -c $file.cpp -o $file-ordinary.o
  sheaf++ --offload-arch=x86-64 --sheaf-check -c $file.cpp -o $file-checked.o
done
for forms in "checked checked" "checked ordinary" "ordinary checked"; do
  sheaf++ "main-${forms% *}.o" "exported-${forms#* }.o" -o program
  expect_output 1124 ./program
done

# images FLAG...
images() {
  rm -rf images
  sheaf++ -O0 -g --offload-arch=x86-64 ${SHEAF_CUDA_ROOT:+--offload-arch=compute_90} "$@" -c exported.cpp
  sheaf-inspect --extract images exported.o >/dev/null
}
images --sheaf-optimise-kernels
mv images optimised
images --sheaf-check
[[ $(cat images/*x86-64* | cksum) != $(cat optimised/*x86-64* | cksum) ]] || fail "the flags give one CPU image"
[[ -z $SHEAF_CUDA_ROOT ]] || cmp <(cat images/*.ptx) <(cat optimised/*.ptx) || fail "the GPU image differs"
