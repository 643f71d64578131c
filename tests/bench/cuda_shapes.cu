#include "cuda_support.cuh"
#include "shaped_items.hpp"
#include "shapes.hpp"

namespace bench::with_cuda {
namespace {

struct cuda_side {
  __device__ void take_minimum(unsigned* cell, unsigned value) const { atomicMin(cell, value); }
  __device__ float lane_sum(float value) const {
    for (int distance = 1; distance < 32; distance *= 2) value += __shfl_xor_sync(~0U, value, distance);
    return value;
  }
};

template <item_shape Shape> __global__ void shaped_kernel(shaped_arguments with) {
  bench::run_shaped<Shape>(with, static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x), cuda_side{});
}

} // namespace

void run_shaped(item_shape shape, const shaped_arguments& with) {
  void (*const kernels[])(shaped_arguments) = {
      shaped_kernel<item_shape::many_sines>,    shaped_kernel<item_shape::data_branch>,
      shaped_kernel<item_shape::private_array>, shaped_kernel<item_shape::common_minimum>,
      shaped_kernel<item_shape::variable_step>, shaped_kernel<item_shape::lane_sums>,
      shaped_kernel<item_shape::row_filter>};
  kernels[static_cast<int>(shape)]<<<with.count / group_size, group_size, 0, stream()>>>(with);
}

} // namespace bench::with_cuda
