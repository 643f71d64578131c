// Runs a kernel that nvcc compiled between two SYCL kernels:
//
//   nvcc -fatbin -arch=sm_90 saxpy.cu
//   sheaf++ --sheaf-attach=saxpy.fatbin --sheaf-unit-id=blas cuda_fatbin.cpp
#include <sycl/sycl.hpp>

#include <cstdio>

int main() try {
  constexpr int count = 1 << 20;
  sycl::queue queue{sycl::gpu_selector_v, sycl::property::queue::in_order{}};
  const sycl::kernel saxpy =
      sycl::ext::prebuilt::attached_bundle(queue.get_context(), "blas").ext_oneapi_get_kernel("saxpy");

  float* x = sycl::malloc_device<float>(count, queue);
  float* y = sycl::malloc_device<float>(count, queue);
  int* right = sycl::malloc_shared<int>(1, queue);
  *right = 0;

  queue.parallel_for(count, [=](sycl::id<1> i) {
    x[i] = static_cast<float>(i);
    y[i] = 1;
  });
  queue.submit([&](sycl::handler& commands) {
    commands.set_args(count, 2.0F, x, y);
    commands.parallel_for(sycl::nd_range<1>(count, 256), saxpy);
  });
  queue.parallel_for(count, sycl::reduction(right, sycl::plus<>()),
                     [=](sycl::id<1> i, auto& sum) { sum += y[i] == 2 * x[i] + 1 ? 1 : 0; });
  queue.wait();

  const bool passed = *right == count;
  std::printf("%d of %d results are right on %s\n", *right, count,
              queue.get_device().get_info<sycl::info::device::name>().c_str());
  sycl::free(x, queue);
  sycl::free(y, queue);
  sycl::free(right, queue);
  return passed ? 0 : 1;
} catch (const sycl::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
