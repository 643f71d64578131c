// Calls cuBLAS between two SYCL kernels, on the queue's own stream and without blocking the host.

#include <sycl/sycl.hpp>

#include <cublas_v2.h>

#include <iostream>

namespace {

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

} // namespace

int main() {
  constexpr int n = 256;
  sycl::queue queue{sycl::gpu_selector_v, sycl::property::queue::in_order{}};
  float* a = sycl::malloc_device<float>(n * n, queue);
  float* product = sycl::malloc_device<float>(n * n, queue);
  int* wrong = sycl::malloc_shared<int>(1, queue);
  *wrong = 0;

  // Sheaf and cuBLAS both work in the device's primary context, so they share memory and streams.
  cublasHandle_t blas = nullptr;
  check(cublasCreate(&blas));

  // A lower triangle of ones, by columns as cuBLAS has it.
  queue.parallel_for(sycl::range{n, n},
                     [=](sycl::item<2> at) { a[at.get_linear_id()] = at[1] >= at[0] ? 1 : 0; });

  queue.submit([&](sycl::handler& handler) {
    handler.ext_codeplay_enqueue_native_command([=](const sycl::interop_handle& native) {
      const float one = 1, zero = 0;
      check(cublasSetStream(blas, native.get_native_queue<sycl::backend::ext_oneapi_cuda>()));
      check(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a, n, a, n, &zero, product, n));
    });
  });

  // Its square counts the elements from the diagonal.
  queue.parallel_for(sycl::range{n, n}, [=](sycl::item<2> at) {
    const float expected = at[1] >= at[0] ? at[1] - at[0] + 1 : 0;
    if (product[at.get_linear_id()] != expected)
      ++sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(*wrong);
  });
  queue.wait_and_throw();

  const bool passed = *wrong == 0;
  std::cout << (passed ? "PASS" : "FAIL") << " on " << queue.get_device().get_info<sycl::info::device::name>()
            << '\n';
  check(cublasDestroy(blas));
  for (void* memory : std::initializer_list<void*>{a, product, wrong}) sycl::free(memory, queue);
  return passed ? 0 : 1;
}
