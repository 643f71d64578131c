// A library with a kernel. Its device code is registered when it is loaded, and dropped when it is closed.

#include <sycl/sycl.hpp>

extern "C" void write_squares(sycl::queue& queue, int* values, int count) {
  queue.parallel_for(sycl::range<1>(count), [=](int i) { values[i] = i * i; });
}
