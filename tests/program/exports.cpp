#include "exports.hpp"

sycl::ext::oneapi::experimental::device_global<int> shared_counter{100};

int add_to_counter(int amount) { return shared_counter.get() += amount; }

int cube(int value) { return value * value * value; }

double scale_and_shift(int value, sycl::kernel_handler constants) {
  return value * constants.get_specialization_constant<scale>() +
         constants.get_specialization_constant<shift>();
}
