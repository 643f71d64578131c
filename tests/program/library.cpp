// Built several times over, into libraries whose names are all the same and whose VALUE differs.
#include <sycl/sycl.hpp>

sycl::ext::oneapi::experimental::device_global<int> own_counter [[gnu::visibility("hidden")]]{VALUE};

struct store_value {
  void operator()() const { *result = VALUE; }
  int* result;
};

#pragma GCC visibility push(default)
extern "C" {

SYCL_EXTERNAL int library_value() { return VALUE; }

void store(sycl::queue& queue, int* result) { queue.single_task(store_value{result}); }

void count(sycl::queue& queue, int* result) {
  queue.single_task([=] { *result = ++own_counter.get(); });
}

void read_counter(sycl::queue& queue, int* result) { queue.copy(own_counter, result); }

void need_emulation(sycl::queue& queue, int* result) {
  queue.single_task<class needs_emulation>(
      [=]() [[sycl::device_has(sycl::aspect::emulated)]] { *result = VALUE; });
}

void store_slowly(sycl::queue& queue, int* result) {
  queue.single_task([=] {
    for (volatile int step = 0; step < 300000;) step = step + 1;
    *result = VALUE;
  });
}
}
#pragma GCC visibility pop
