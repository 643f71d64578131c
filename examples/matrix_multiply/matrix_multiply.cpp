// Multiplies two matrices of halves with joint_matrix, and checks the product. Takes the side, 512 by
// default.

#include "tiled_product.hpp"

#include <chrono>
#include <iostream>
#include <random>

int main(int argc, char** argv) {
  const long asked = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 512;
  if (asked < tiled::side || asked > 16384 || asked % tiled::side != 0) {
    std::cerr << "the side must be a multiple of " << tiled::side << ", up to 16384\n";
    return 2;
  }
  const std::size_t n = asked;
  sycl::queue queue{sycl::property::queue::in_order{}};
  auto* a = sycl::malloc_device<sycl::half>(n * n, queue);
  auto* b = sycl::malloc_device<sycl::half>(n * n, queue);
  auto* c = sycl::malloc_device<float>(n * n, queue);
  if (!a || !b || !c) {
    std::cerr << "the device has too little memory for a side of " << n << '\n';
    return 1;
  }

  // Small integers, so that every sum is exact.
  std::minstd_rand random;
  std::vector<sycl::half> host_a(n * n), host_b(n * n);
  for (auto* matrix : {&host_a, &host_b})
    for (sycl::half& element : *matrix) element = static_cast<int>(random() % 9) - 4;
  queue.copy(host_a.data(), a, n * n);
  queue.copy(host_b.data(), b, n * n);

  tiled::multiply(queue, a, b, c, asked).wait_and_throw(); // loads the kernel
  const auto start = std::chrono::steady_clock::now();
  tiled::multiply(queue, a, b, c, asked).wait_and_throw();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::vector<float> host_c(n * n);
  queue.copy(c, host_c.data(), n * n).wait_and_throw();

  // C x must equal A (B x) for a random x.
  const auto times = [n](const auto& matrix, const std::vector<double>& vector) {
    std::vector<double> result(n);
    for (std::size_t i = 0; i < n * n; ++i) result[i / n] += double(matrix[i]) * vector[i % n];
    return result;
  };
  std::vector<double> x(n);
  for (double& element : x) element = 1 + random() % 1000;
  const bool passed = times(host_c, x) == times(host_a, times(host_b, x));

  std::cout << (passed ? "PASS" : "FAIL") << " on " << queue.get_device().get_info<sycl::info::device::name>()
            << ": " << 2e-9 * n * n * n / taken.count() << " GFLOP/s\n";
  for (void* memory : std::initializer_list<void*>{a, b, c}) sycl::free(memory, queue);
  return passed ? 0 : 1;
}
