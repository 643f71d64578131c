// Adds two vectors on the default device, with buffers and accessors.

#include <sycl/sycl.hpp>

#include <iostream>
#include <vector>

int main() {
  constexpr std::size_t count = 1'000'000;
  std::vector<int> a(count), b(count), sum(count);
  for (std::size_t i = 0; i < count; ++i) {
    a[i] = static_cast<int>(i);
    b[i] = 2 * static_cast<int>(i);
  }

  sycl::queue queue;
  {
    sycl::buffer a_buffer{a}, b_buffer{b}, sum_buffer{sum};
    queue.submit([&](sycl::handler& handler) {
      const sycl::accessor x{a_buffer, handler, sycl::read_only};
      const sycl::accessor y{b_buffer, handler, sycl::read_only};
      const sycl::accessor z{sum_buffer, handler, sycl::write_only, sycl::no_init};
      handler.parallel_for(sycl::range{count}, [=](sycl::id<1> i) { z[i] = x[i] + y[i]; });
    });
  } // The buffers wait for the kernel here, and write the result back.

  for (std::size_t i = 0; i < count; ++i) {
    if (sum[i] != 3 * static_cast<int>(i)) {
      std::cout << "FAIL: sum[" << i << "] is " << sum[i] << '\n';
      return 1;
    }
  }
  std::cout << "PASS on " << queue.get_device().get_info<sycl::info::device::name>() << '\n';
}
