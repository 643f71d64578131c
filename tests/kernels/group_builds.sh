#!/usr/bin/env bash
# Narrow sub-groups, lockstep and work_group_static where they depend on how a program is built.
source "$SHEAF_TEST_SUPPORT"

cat >library.cpp <<'EOF'
#include <sycl/sycl.hpp>
SYCL_EXTERNAL int twice(int x) { return 2 * x; }
EOF
cat >lanes.cpp <<'EOF'
#include <sycl/sycl.hpp>
SYCL_EXTERNAL int sum_of_lanes(sycl::sub_group lanes) { return reduce_over_group(lanes, 1, sycl::plus<>()); }
EOF
cat >main.cpp <<'EOF'
#include <sycl/sycl.hpp>
SYCL_EXTERNAL int twice(int x);
SYCL_EXTERNAL int sum_of_lanes(sycl::sub_group lanes);
int main() try {
  sycl::queue queue{sycl::property::queue::in_order()};
  for (std::size_t size : queue.get_device().get_info<sycl::info::device::sub_group_sizes>()) std::printf("%zu,", size);
  int* out = sycl::malloc_shared<int>(2, queue);
  const sycl::nd_range<1> space{32, 32};
  queue.parallel_for(space, [=](sycl::nd_item<1> item) [[sycl::reqd_sub_group_size(8)]] {
    if (item.get_group().leader()) out[0] = twice(item.get_sub_group().get_local_linear_range());
  });
  queue.submit([&](sycl::handler& handler) {
    const sycl::local_accessor<int> tile(32, handler);
    handler.parallel_for(space, [=](sycl::nd_item<1> item) {
      const std::size_t rank = item.get_local_id(0);
      tile[rank] = 0;
      sycl::group_barrier(item.get_group());
      tile[rank] = 7;
      if (rank == 0) out[1] = tile[31 - item.get_group(0)];
    });
  });
  queue.wait();
  std::printf(" %d %d ", out[0], out[1]);
  queue.parallel_for(space, [=](sycl::nd_item<1> item) [[sycl::reqd_sub_group_size(8)]] {
    out[0] = sum_of_lanes(item.get_sub_group());
  });
} catch (const sycl::exception& error) {
  std::puts(error.what());
}
EOF
sheaf++ --offload-arch=x86-64 -c library.cpp lanes.cpp
sheaf++ --offload-arch=x86-64 main.cpp library.o lanes.o -o usual
expect_output '32, 16 7 ' ./usual
expect_output 'it calls a SYCL_EXTERNAL function, and that of lanes.cpp was compiled for 32' ./usual
expect_output '4,8,16,32, 16' env SHEAF_LIST_NARROW_SUB_GROUPS=1 ./usual
sheaf++ --offload-arch=x86-64 --sheaf-no-lockstep main.cpp library.o lanes.o -o in_turn
expect_output '32, 16 0 ' ./in_turn

cat >shared.cpp <<'EOF'
#include <sycl/sycl.hpp>
static sycl::ext::oneapi::experimental::work_group_static<int> depth;
int descend(int n) { return n < 2 ? depth : descend(n - 1) * descend(n - 2); }
void run(sycl::queue& queue, int* out) {
  queue.parallel_for(sycl::nd_range<1>{1, 1}, [=](sycl::nd_item<1>) { depth = *out; *out = descend(*out); });
}
EOF
expect_error "uses the work_group_static 'depth' in a recursive" sheaf++ --offload-arch=x86-64 -c shared.cpp
sed -i 's/work_group_static<int> depth/work_group_static<char[300000]> depth/; /^int descend/d; s/depth = .*(\*out);/depth[*out] = 1;/' shared.cpp
expect_error 'more than 262144 bytes of group-local memory' sheaf++ --offload-arch=x86-64 -c shared.cpp
