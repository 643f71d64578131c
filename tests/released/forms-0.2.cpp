// The source of forms-0.2.o, whose images have each further form of a kernel: real groups, a flat entry, and
// a wide entry for work-groups.
#include <sycl/sycl.hpp>

#include <algorithm>

int main() {
  constexpr std::size_t size = 96, groups = 16384, count = size * groups;
  sycl::queue queue{sycl::property::queue::in_order{}};
  int* values = sycl::malloc_shared<int>(count, queue);
  queue.fill(values, 1, count);
  queue.parallel_for(sycl::range{count / 3, 3},
                     [=](sycl::item<2> item) { values[item.get_linear_id()] += static_cast<int>(item[1]); });
  queue.parallel_for(sycl::nd_range<1>{count, size},
                     [=](sycl::nd_item<1> item) { values[item.get_global_id(0)] += 10; });
  queue.submit([&](sycl::handler& handler) {
    handler.parallel_for_work_group(sycl::range{groups}, sycl::range{size}, [=](sycl::group<1> group) {
      int tile[size];
      group.parallel_for_work_item([&](sycl::h_item<1> item) {
        tile[size - 1 - item.get_local_id(0)] = values[item.get_global_id(0)];
      });
      group.parallel_for_work_item(
          [&](sycl::h_item<1> item) { values[item.get_global_id(0)] += tile[item.get_local_id(0)]; });
    });
  });
  queue.wait();
  const bool is_right = std::count(values, values + count, 24) == count;
  sycl::free(values, queue);
  return is_right ? 0 : 1;
}
