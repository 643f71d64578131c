// The source of checked-0.2.o, which is built with --sheaf-check and so has the CPU's debug form.
#include <sycl/sycl.hpp>

#include <string_view>

int main() {
  constexpr std::size_t size = 64;
  bool saw_race = false;
  sycl::queue queue{[&](const sycl::exception_list& errors) {
    try {
      std::rethrow_exception(*errors.begin());
    } catch (const sycl::exception& error) {
      saw_race = std::string_view(error.what()).find("race on local memory") != std::string_view::npos;
    }
  }};
  int* values = sycl::malloc_shared<int>(size, queue);
  const auto reverse = [&](bool waits) {
    queue.submit([&](sycl::handler& handler) {
      const sycl::local_accessor<int> tile(size, handler);
      handler.parallel_for(sycl::nd_range<1>{size, size}, [=](sycl::nd_item<1> item) {
        const std::size_t own = item.get_local_id(0);
        tile[own] = static_cast<int>(own);
        if (waits) sycl::group_barrier(item.get_group());
        values[own] = tile[size - 1 - own];
      });
    });
    queue.wait_and_throw();
  };
  reverse(true);
  const bool is_right = values[3] == 60 && !saw_race;
  reverse(false);
  sycl::free(values, queue);
  return is_right && saw_race == queue.get_device().is_cpu() ? 0 : 1;
}
