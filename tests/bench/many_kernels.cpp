// A program, or a library, with KERNELS different kernels, of which it launches one.
#include <sycl/sycl.hpp>

namespace {

#ifdef WITH_DEVICE_GLOBAL
sycl::ext::oneapi::experimental::device_global<int[1 << 16]> zeros; // large enough for a leak to show
#else
constexpr int zeros[1] = {};
#endif

template <int Number> struct store_number {
  void operator()() const { *out = Number + zeros[0]; }
  int* out;
};

template <int Number> void submit_number(sycl::handler& group, int* out) {
  group.single_task(store_number<Number>{out});
}

template <int... Numbers>
void submit_chosen(sycl::queue& queue, int* out, int chosen, std::integer_sequence<int, Numbers...>) {
  static constexpr void (*submitters[])(sycl::handler&, int*) = {submit_number<Numbers>...};
  queue.submit([&](sycl::handler& group) { submitters[chosen](group, out); });
}

} // namespace

// True if the result is right.
extern "C" bool run_one_kernel(sycl::queue& queue) {
  const volatile int chosen = KERNELS / 2;
  int* out = sycl::malloc_host<int>(1, queue);
  *out = -1;
  submit_chosen(queue, out, chosen, std::make_integer_sequence<int, KERNELS>());
  queue.wait();
  const bool is_right = *out == chosen;
  sycl::free(out, queue);
  return is_right;
}

// With an argument it only starts, which is when kernels are registered.
int main(int argc, char** /*argv*/) {
  if (argc > 1) return 0;
  sycl::queue queue;
  return run_one_kernel(queue) ? 0 : 1;
}
