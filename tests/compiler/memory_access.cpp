// Kernels whose PTX memory_access.sh reads. Each is in an image of its own.
#include <sycl/queue.hpp>

struct table {
  int values[23];
};

struct alignas(16) quad {
  float values[4];
};

namespace {

int look_up(table copy, std::size_t index) { return copy.values[index]; }

void scale(float* __restrict to, const float* __restrict from, std::size_t first, std::size_t end) {
  for (std::size_t i = first; i < end; i += 1024) to[i] = 2 * from[i];
}

void add(float* __restrict to, const float* __restrict from, std::size_t i) { to[i] += from[i]; }

} // namespace

void launch(sycl::queue& queue, float* a, float* b, table* tables, quad* quads, table captured,
            std::size_t n) {
  queue.parallel_for<class by_value>(23, [tables, before = static_cast<int>(n), captured](std::size_t i) {
    tables->values[i] = before + look_up(captured, i);
  });
  queue.parallel_for<class large_copy>(40, [=](std::size_t i) { tables[i] = tables[i + n]; });
  queue.single_task<class overlapping>([=] { __builtin_memmove(quads, quads + n, 2 * sizeof(quad)); });
  queue.parallel_for<class streaming>(1024, [=](std::size_t i) { scale(a, b, i, n); });
  queue.parallel_for<class store_comes_last>(1024, [=](std::size_t i) { add(a, b, i); });
  queue.parallel_for<class one_array>(1024, [=](std::size_t i) { scale(a + n * i, a, i, n); });
  queue.parallel_for<class back_and_forth>(1024, [=](std::size_t i) {
    scale(a, b, i, n);
    scale(b, a, i, n);
  });
  queue.parallel_for<class called_again>(1024, [=](std::size_t i) {
    for (std::size_t round = 0; round < n; ++round) scale(a + round, b, i, n);
  });
  queue.parallel_for<class strided_sum>(sycl::nd_range<1>{256, 256}, [=](sycl::nd_item<1> item) {
    float sum = 0;
    // NOLINTNEXTLINE(bugprone-narrowing-conversions): as users write it
    for (int i = item.get_local_id(0); i < static_cast<int>(n); i += item.get_local_range(0)) sum += b[i];
    a[item.get_local_id(0)] = sum;
  });
  auto* rows = reinterpret_cast<float**>(b);
  queue.parallel_for<class through_table>(1024, [=](std::size_t i) { a[i] = rows[i][n]; });
  queue.parallel_for<class lends_private>(1024, [=](std::size_t i) {
    float own = a[i];
    rows[i] = &own;
    a[i] = *rows[i + n];
  });
}
