#include "cuda_textures.hpp"

#include "bench/cuda_support.cuh"

namespace bench::with_cuda {
namespace {

__device__ float sum_of(float colour) { return colour; }
__device__ float sum_of(float4 colour) { return colour.x + colour.y + colour.z + colour.w; }

template <class Colour, int Taps> __global__ void sum_samples(cudaTextureObject_t texture, float* sums) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int tap = 0; tap < Taps; ++tap) {
    const image_point at = turned(x, y, tap);
    sum += sum_of(tex2D<Colour>(texture, at.x, at.y));
  }
  sums[y * image_side + x] = sum;
}

} // namespace

texture_twin::texture_twin(const void* pixels, bool has_bytes) : has_bytes_{has_bytes} {
  const cudaChannelFormatDesc format =
      has_bytes ? cudaCreateChannelDesc<uchar4>() : cudaCreateChannelDesc<float>();
  constexpr std::size_t row_size = image_side * sizeof(float);
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  check(cudaMallocArray(&resource.res.array.array, &format, image_side, image_side));
  array_ = resource.res.array.array;
  check(cudaMemcpy2DToArray(resource.res.array.array, 0, 0, pixels, row_size, row_size, image_side,
                            cudaMemcpyDefault));
  check(cudaDeviceSynchronize());
  cudaTextureDesc sampling{};
  sampling.addressMode[0] = sampling.addressMode[1] = cudaAddressModeClamp;
  sampling.filterMode = cudaFilterModeLinear;
  sampling.readMode = has_bytes ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
  check(cudaCreateTextureObject(&texture_, &resource, &sampling, nullptr));
}

texture_twin::~texture_twin() {
  cudaDestroyTextureObject(texture_);
  cudaFreeArray(static_cast<cudaArray_t>(array_));
}

void texture_twin::sample(int taps, float* sums) const {
  const auto kernel = has_bytes_ ? (taps == 1 ? sum_samples<float4, 1> : sum_samples<float4, 16>)
                                 : (taps == 1 ? sum_samples<float, 1> : sum_samples<float, 16>);
  kernel<<<dim3(image_side / block_side, image_side / block_side), dim3(block_side, block_side), 0,
           stream()>>>(texture_, sums);
  check(cudaGetLastError());
}

void wait_for_textures() { check(cudaStreamSynchronize(stream())); }

} // namespace bench::with_cuda
