// Kernels that start before their predecessor has ended must still see all of its writes.
#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/modes.hpp"

#include <numeric>
#include <vector>

namespace {

constexpr std::size_t group_size = 128;

// Reads what a distant block wrote, and overwrites what one has only just read.
unsigned next_value(const unsigned* __restrict from, std::size_t index, std::size_t size) {
  return from[(index + 4099) % size] * 3 + from[size - 1 - index] + static_cast<unsigned>(index);
}

// Every third step is followed by a kernel whose items all leave at once, and which must pass the order on.
void submit_step(sycl::queue& queue, unsigned* to, const unsigned* from, std::size_t size, int step) {
  if (step % 2 == 0)
    queue.parallel_for(sycl::range{size},
                       [=](sycl::id<1> index) { to[index] = next_value(from, index, size); });
  else
    queue.parallel_for(sycl::nd_range<1>{size, group_size}, [=](sycl::nd_item<1> item) {
      to[item.get_global_id(0)] = next_value(from, item.get_global_id(0), size);
    });
  if (step % 3 == 0)
    queue.single_task([=] {
      if (size == 0) *to = 0;
    });
  if (step % 101 == 0) queue.copy(to, const_cast<unsigned*>(from), size);
}

} // namespace

TEST_CASE("long chains read their neighbours' output") {
  const auto mode = GENERATE(test::eager, test::recorded);
  const std::size_t size = GENERATE(8192U, 1U << 21);
  sycl::queue queue{test::device(), sycl::property::queue::in_order{}};
  const int steps = size > 8192 ? 6 : queue.get_device().is_gpu() ? 2000 : 200;
  std::vector<unsigned> expected(size);
  std::vector<unsigned> found(size);
  std::iota(expected.begin(), expected.end(), 0U);
  unsigned* even = sycl::malloc_device<unsigned>(size, queue);
  unsigned* odd = sycl::malloc_device<unsigned>(size, queue);
  queue.copy(expected.data(), even, size).wait();

  test::run(mode, queue, [&] {
    for (int step = 0; step < steps; ++step)
      submit_step(queue, step % 2 == 0 ? odd : even, step % 2 == 0 ? even : odd, size, step);
  });
  for (int step = 0; step < steps; ++step) {
    unsigned* next = found.data();
    for (std::size_t index = 0; index < size; ++index) next[index] = next_value(expected.data(), index, size);
    expected.swap(found);
  }
  queue.copy(even, found.data(), size).wait();
  CHECK((found == expected));
  sycl::free(even, queue);
  sycl::free(odd, queue);
}
