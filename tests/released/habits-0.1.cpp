// Counts on two things that release 0.1 documented, and that code compiled since no longer gets.
#include <sycl/sycl.hpp>

#include <cstdio>

sycl::ext::oneapi::experimental::device_global<unsigned> shared_by_contexts;

int main() {
  const sycl::device device;
  sycl::queue reader{sycl::context{device}, device};
  unsigned* cells = sycl::malloc_host<unsigned>(2, reader);
  cells[0] = cells[1] = 0;
  {
    sycl::queue writer{sycl::context{device}, device};
    writer.single_task([=, steps = 20'000'000U] {
      unsigned state = 3;
      for (unsigned step = 0; step < steps; ++step) state = state * state + step;
      shared_by_contexts = cells[0] = state | 1;
    });
  }
  const unsigned written = cells[0];
  if (written == 0) std::puts("the queue's destructor did not wait");
  reader.single_task([=] { cells[1] = shared_by_contexts; }).wait();
  if (cells[1] != cells[0]) std::puts("the contexts do not share the device_global");
  return written != 0 && cells[1] == written ? 0 : 1;
}
