#!/usr/bin/env bash
# The code of kernels, and that flags meant for the host do not disturb it. Takes cpu or gpu.
# shellcheck source=tests/support/shell.sh
source "$SHEAF_TEST_SUPPORT"

readonly device=$1
[[ $device == cpu || -n $SHEAF_CUDA_ROOT ]] || skip "no CUDA toolkit"

cat >kernels.cpp <<'SOURCE'
#include <sycl/queue.hpp>
#include <sycl/local_accessor.hpp>
#include <sycl/usm.hpp>
#include <cmath>
#include <cstring>
int main(int argc, char**) {
  sycl::queue q{sycl::property::queue::in_order{}};
  float* a = sycl::malloc_shared<float>(64, q);
  for (int i = 0; i < 64; ++i) a[i] = float(i);
  q.parallel_for<class scale>(sycl::range{32}, [=](sycl::id<1> i) { a[i] = a[i] * a[i + 32] + 1.0f; });
  q.submit([&](sycl::handler& h) {
    sycl::local_accessor<float, 2> tile{{2, 4}, h};
    h.parallel_for<class tiled>(sycl::nd_range<2>{{2, 4}, {2, 4}}, [=](sycl::nd_item<2> item) {
      const size_t row = item.get_local_id(0), column = item.get_local_id(1);
      tile[row][column] = float(column);
      item.barrier();
      a[48 + row * 4 + column] = tile[row][0] + tile[row][1] + tile[row][2] + tile[row][3];
    });
  });
  q.single_task<class looping>([=, count = argc] {
    float sum = 0;
    for (int i = 0; i < count; ++i) sum += a[i];
    a[63] = sum;
  });
  q.single_task<class low_byte>([=] { const float sum = a[2] + a[3]; std::memcpy(a + 62, &sum, 1); });
  q.single_task<class high_half>([=] { a[61] = float(unsigned(unsigned(a[2]) * 0x9e3779b97f4a7c15 >> 32) * 9); });
  q.single_task<class divide>([=] {
    std::memcpy(a + 40, a, int(a[0]) * sizeof(float));
    a[0] = std::sin(a[40] - 1.0f) / a[1];
  }).wait();
  const bool right = a[0] == 0 && a[31] == 31 * 63 + 1 && a[55] == 6;
  sycl::free(a, q);
  return right ? 0 : 1;
}
SOURCE

targets=(--offload-arch=x86-64)
if [[ $device == gpu ]]; then targets+=(--offload-arch=sm_90); fi
export ONEAPI_DEVICE_SELECTOR='cpu:*'

# build_and_run NAME FLAG...: also leaves the program's PTX, if it has any, in NAME.ptx.
build_and_run() {
  sheaf++ "${targets[@]}" "${@:2}" kernels.cpp -o "$1"
  ASAN_OPTIONS=detect_leaks=0 "./$1" || fail "wrong results with ${*:2}"
  sheaf-inspect --extract "$1.images" "$1" >/dev/null
  find "$1.images" -name '*.ptx' -exec cat {} + >"$1.ptx"
}

build_and_run usual -O2 -march=native -fopenmp -D_FORTIFY_SOURCE=2 -D_GLIBCXX_ASSERTIONS -fstack-protector-all
build_and_run checked -O0 -g -ffp-contract=off -fsanitize=address,undefined --coverage
build_and_run fast -O1 -ffast-math -fprofile-instr-generate -fcoverage-mapping

# Items run in vectors even where no test of their addresses could show that they are independent.
cat >gather.cpp <<'SOURCE'
#include <sycl/queue.hpp>
void gather(sycl::queue& q, float* out, const float* in, const int* from) {
  q.parallel_for(1024, [=](sycl::id<1> i) { out[i] = out[i] / in[from[i]]; });
}
SOURCE
cpu_code() {
  sheaf++ --offload-arch=x86-64-v3 "$@" -c gather.cpp
  sheaf-inspect --extract gather.images gather.o >/dev/null
  objdump --disassemble gather.images/*.elf
}
expect_output vdivps cpu_code
expect_no_output vdivps cpu_code --sheaf-disable=item-vectors

[[ $device == gpu ]] || exit 0 # the rest reads PTX
# With only a GPU named, the CPU still gets an image, by a shorter route.
targets=(--offload-arch=compute_90)
build_and_run gpu_only -O2

expect_output fma.rn.f32 cat usual.ptx
expect_output ld.shared.v4 cat usual.ptx
expect_output div.rn.f32 cat usual.ptx
expect_no_output .loc$'\t' cat usual.ptx
expect_output .loc$'\t' cat checked.ptx
expect_no_output fma. sed -n '/entry.*scale/,/^}/p' checked.ptx
expect_output sin.approx cat fast.ptx
expect_output div.approx cat fast.ptx
# ptxas would convert a float of which a store takes a part.
expect_output cvt.u8.u32 sed -n '/entry.*low_byte/,/^}/p' usual.ptx
! grep -E 'st\.[a-z0-9.]*[bu]8.*], %r' usual.ptx || fail 'a store truncates its register'
# And it would get the high half of a product wrong.
expect_output 'shr.u64 %high' sed -n '/entry.*high_half/,/^}/p' usual.ptx
! grep -E 'mov.b64\s+\{[^}]*}, %rd' usual.ptx || fail 'a register is unpacked'

# The wide entry has all eight loads of its four items in flight before the first store.
accesses=$(sed -n '/entry.*wide_range_kernel/,/^}/p' usual.ptx | grep -oE '(ld|st)\.global' | tr -d '\n')
[[ $accesses == *$(printf 'ld.global%.0s' {1..8})st.global* ]] || fail "the wide entry's accesses are $accesses"
# Each entry waits for its predecessor before anything else.
first=$(awk '/^.visible .entry/ { open = 1 } open && /ld\.global|st\.global|ret;|griddepcontrol.wait/ { print $1; open = 0 }' usual.ptx)
[[ $(sort -u <<<"$first") == 'griddepcontrol.wait;' ]] || fail "entries begin with $first"
# Of an unrolled loop and its remainder, ptxas may unroll the first further.
[[ $(sed -n '/entry.*looping/,/^}/p' usual.ptx | grep -c nounroll) == 1 ]] || fail "wrong unrolling: $(<usual.ptx)"

cat >shapes.cpp <<'SOURCE'
#include <sycl/sycl.hpp>
using cell = sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>;
void launch(sycl::queue& q, float* x, double* d, int* least, int n) {
  q.parallel_for<class of_count>(n, [=](sycl::id<1> i) { x[i] = x[i] + sycl::native::sin(float(n)); });
  q.parallel_for<class of_data>(n, [=](sycl::id<1> i) { x[i] = sycl::native::sin(x[i] * n); });
  q.parallel_for<class common>(n, [=](sycl::id<1> i) { cell{*least}.fetch_min(int(x[i])); });
  q.parallel_for<class own>(n, [=](sycl::id<1> i) { cell{least[i]}.fetch_min(n); });
  q.parallel_for<class returned>(n, [=](sycl::id<1> i) { x[i] = cell{*least}.fetch_min(n); });
  q.parallel_for<class on_data>(n, [=](sycl::id<1> i) { if (x[i] > 0) x[i] = d[i]; });
  q.parallel_for<class sines>(sycl::nd_range<1>(n, 64), [=](sycl::nd_item<1> item) {
    double y[14];
#pragma unroll
    for (int j = 0; j < 14; ++j) y[j] = sycl::sin(d[item.get_global_id(0)] * (j + 1.5)) * std::cos(x[j] * 1.0);
    item.barrier();
    for (int j = 0; j < 14; ++j) d[j * n + item.get_global_id(0)] = y[j];
  });
  q.parallel_for<class lanes>(sycl::nd_range<1>(n, n), [=](sycl::nd_item<1> item) {
    x[item.get_local_id(0) / item.get_sub_group().get_local_linear_range()] = 1;
  });
}
SOURCE
sheaf++ -O2 --offload-arch=sm_90 -c shapes.cpp
sheaf-inspect --extract shapes.images shapes.o >shapes.txt
shape() { sed -n "/entry.*$1/,/^}/p" shapes.images/*.ptx; }
# Whatever a variant makes constant, ptxas can neither fold an approximation nor contract.
expect_output dynamic_smem_size shape 8of_count
expect_no_output dynamic_smem_size shape 7of_data
! grep -E '\s(add|sub|mul)\.f(32|64)' shapes.images/*.ptx || fail 'an instruction has no rounding'
expect_output ld.relaxed shape 6common
for name in 3own 8returned; do expect_no_output ld.relaxed shape $name; done
expect_no_output wide_range_kernel shape 7on_data
registers=$(sed -En '/sines:/ { s/.* ([0-9]+) registers.*/\1/p; q }' shapes.txt)
((registers <= 96)) || fail "14 sines and cosines take $registers registers"
grep -qE 'shr\.u.*, [35];' <(shape 5lanes) || fail "the size of a whole sub-group is no constant: $(shape 5lanes)"
