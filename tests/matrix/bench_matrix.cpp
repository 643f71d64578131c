// The example's product of matrices, beside its twin in CUDA's wmma and beside cuBLAS.
#include "bench/harness.hpp"
#include "matrix_multiply/tiled_product.hpp"
#include "wmma_product.hpp"

#include <random>

int main(int argc, char** argv) {
  using namespace bench;
  constexpr int n = 4096, launches = 10;
  constexpr std::size_t count = std::size_t{n} * n;
  report table{argc, argv};
  sycl::queue queue{sycl::gpu_selector_v, sycl::property::queue::in_order{}};
  table.describe(queue.get_device().get_info<sycl::info::device::name>() + ", " +
                 queue.get_device().get_info<sycl::info::device::driver_version>());

  // Sixteenths from -1 to 1: every sum is exact, so all three must give the same bits.
  auto* a = sycl::malloc_device<sycl::half>(2 * count, queue);
  auto* ours = sycl::malloc_device<float>(2 * count, queue);
  sycl::half* b = a + count;
  float* theirs = ours + count;
  std::minstd_rand random;
  std::vector<sycl::half> factors(2 * count);
  for (sycl::half& element : factors) element = static_cast<float>(random() % 33) / 16 - 1;
  queue.copy(factors.data(), a, 2 * count).wait_and_throw();

  const auto agree = [&] {
    std::vector<float> both(2 * count);
    queue.copy(ours, both.data(), 2 * count).wait_and_throw();
    return std::equal(both.begin(), both.begin() + count, both.begin() + count);
  };
  const auto compare = [&](const std::string& name, double target, auto multiply) {
    queue.fill(ours, std::nanf(""), 2 * count).wait_and_throw();
    table.compare(
        "half GEMM of 4096 cubed, against " + name, target,
        batch_of(
            launches, [&] { tiled::multiply(queue, a, b, ours, n); }, [&] { queue.wait_and_throw(); }),
        {{name, batch_of(
                    launches, [&] { multiply(a, b, theirs, n); }, with_cuda::wait_for_products)}},
        agree);
  };
  compare("wmma", 1.05, with_cuda::multiply_by_wmma);
  compare("cuBLAS", no_target, with_cuda::multiply_by_cublas);
  sycl::free(a, queue);
  sycl::free(ours, queue);
  return table.finish();
}
