// The twins of sycl_kernels.hpp, as a good CUDA programmer would first write them.
#include "cuda_baselines.hpp"
#include "cuda_support.cuh"
#include "shapes.hpp"

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/device/device_reduce.cuh>
#include <thrust/iterator/counting_iterator.h>

namespace bench::with_cuda {
namespace {

constexpr int dot_blocks = 1024;
constexpr size_t scratch_size = 1 << 20;

template <class T> T* scratch() {
  static void* const memory = [] {
    void* made = nullptr;
    check(cudaMalloc(&made, scratch_size));
    return made;
  }();
  return static_cast<T*>(memory);
}

unsigned blocks_for(size_t n) { return static_cast<unsigned>((n + group_size - 1) / group_size); }

__device__ size_t global_index() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

__global__ void noise_kernel(float* out, size_t n, unsigned seed) {
  const size_t i = global_index();
  unsigned bits = (static_cast<unsigned>(i) + seed) * 2654435761U;
  bits = (bits ^ bits >> 15) * 2246822519U;
  if (i < n) out[i] = (bits >> 8) * 0x1p-24F;
}

__global__ void difference_kernel(unsigned* differs, const float* a, const float* b, size_t n,
                                  float tolerance) {
  const size_t i = global_index();
  if (i < n && !(tolerance == 0 ? __float_as_uint(a[i]) == __float_as_uint(b[i])
                                : fabsf(a[i] - b[i]) <= tolerance * fabsf(b[i])))
    *differs = 1;
}

template <class T> __global__ void copy_kernel(T* out, const T* a, size_t n) {
  const size_t i = global_index();
  if (i < n) out[i] = a[i];
}

__global__ void triad_kernel(float* out, const float* a, const float* b, size_t n) {
  const size_t i = global_index();
  if (i < n) out[i] = a[i] + 0.4F * b[i];
}

__global__ void triad_kernel(float4* out, const float4* a, const float4* b, size_t n) {
  const size_t i = global_index();
  if (i >= n) return;
  const float4 x = a[i], y = b[i];
  out[i] = {x.x + 0.4F * y.x, x.y + 0.4F * y.y, x.z + 0.4F * y.z, x.w + 0.4F * y.w};
}

__global__ void stencil_kernel(float* out, const float* a, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y,
            i = y * n + x;
  if (x >= n || y >= n) return;
  const bool is_edge = x == 0 || y == 0 || x == n - 1 || y == n - 1;
  out[i] = is_edge ? a[i] : 0.2F * (a[i] + a[i - 1] + a[i + 1] + a[i - n] + a[i + n]);
}

__global__ void transcendentals_kernel(float* out, const float* a, size_t n) {
  const size_t i = global_index();
  if (i >= n) return;
  float x = a[i];
  for (int round = 0; round < 16; ++round) x = sinf(x) + expf(-x * x);
  out[i] = x;
}

// Every thread gets the result.
template <class T, class Combine> __device__ T block_reduce(T value, Combine combine) {
  __shared__ T of_warp[group_size / 32];
  for (int distance = 16; distance > 0; distance /= 2)
    value = combine(value, __shfl_xor_sync(~0U, value, distance));
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = value;
  __syncthreads();
  value = of_warp[0];
  for (int warp = 1; warp < group_size / 32; ++warp) value = combine(value, of_warp[warp]);
  return value;
}

template <class T> __global__ void dot_kernel(T* out, const T* a, const T* b, size_t n) {
  T sum = 0;
  for (size_t i = global_index(); i < n; i += size_t{gridDim.x} * blockDim.x) sum += a[i] * b[i];
  sum = block_reduce(sum, [](T x, T y) { return x + y; });
  if (threadIdx.x == 0) atomicAdd(out, sum);
}

struct product_at {
  const float *a, *b;
  __host__ __device__ float operator()(int i) const { return a[i] * b[i]; }
};

__global__ void group_reduce_kernel(float* out, const float* a) {
  const float sum = cub::BlockReduce<float, group_size>{}.Sum(a[global_index()]);
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

__global__ void group_scan_kernel(float* out, const float* a) {
  float sum = a[global_index()];
  cub::BlockScan<float, group_size, cub::BLOCK_SCAN_WARP_SCANS>{}.InclusiveSum(sum, sum);
  out[global_index()] = sum;
}

__global__ void matmul_kernel(float* out, const float* a, const float* b, int n) {
  __shared__ float left[matmul_tile][matmul_tile], right[matmul_tile][matmul_tile];
  const int y = threadIdx.y, x = threadIdx.x;
  const int row = blockIdx.y * matmul_tile + y, column = blockIdx.x * matmul_tile + x;
  float sum = 0;
  for (int start = 0; start < n; start += matmul_tile) {
    left[y][x] = a[row * n + start + x];
    right[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < matmul_tile; ++k) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  out[row * n + column] = sum;
}

__global__ void transpose_kernel(float* out, const float* a, int n) {
  __shared__ float staged[transpose_tile][transpose_tile + 1];
  const int y = threadIdx.y, x = threadIdx.x;
  const int top = blockIdx.y * transpose_tile, left = blockIdx.x * transpose_tile;
  for (int down = 0; down < transpose_tile; down += transpose_rows)
    staged[y + down][x] = a[(top + y + down) * n + left + x];
  __syncthreads();
  for (int down = 0; down < transpose_tile; down += transpose_rows)
    out[(left + y + down) * n + top + x] = staged[x][y + down];
}

__global__ void scan_kernel(float* out, const float* a) {
  __shared__ float sums[group_size];
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  float sum = a[i];
  for (int reach = 1; reach < group_size; reach *= 2) {
    sums[t] = sum;
    __syncthreads();
    if (t >= reach) sum += sums[t - reach];
    __syncthreads();
  }
  out[i] = sum;
}

__global__ void histogram_kernel(unsigned* out, const float* a, int n) {
  __shared__ unsigned bins[histogram_bins];
  bins[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += histogram_groups * group_size)
    atomicAdd(&bins[int(a[i] * histogram_bins)], 1);
  __syncthreads();
  atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}

__global__ void n_body_kernel(float* out, const float4* bodies, int n) {
  __shared__ float4 tile[group_size];
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  const float4 self = bodies[i];
  float x = 0, y = 0, z = 0;
  for (int start = 0; start < n; start += group_size) {
    tile[t] = bodies[start + t];
    __syncthreads();
    for (int k = 0; k < group_size; ++k) {
      const float4 other = tile[k];
      const float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
      const float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01F);
      const float pull = other.w * inverse * inverse * inverse;
      x += dx * pull, y += dy * pull, z += dz * pull;
    }
    __syncthreads();
  }
  out[i] = sqrtf(x * x + y * y + z * z);
}

__global__ void softmax_kernel(float* out, const float* a, int n) {
  const int t = threadIdx.x, row = blockIdx.x * n;
  float largest = -INFINITY, sum = 0;
  for (int x = t; x < n; x += group_size) largest = fmaxf(largest, a[row + x]);
  largest = block_reduce(largest, [](float x, float y) { return fmaxf(x, y); });
  for (int x = t; x < n; x += group_size) sum += expf(a[row + x] - largest);
  sum = block_reduce(sum, [](float x, float y) { return x + y; });
  for (int x = t; x < n; x += group_size) out[row + x] = expf(a[row + x] - largest) / sum;
}

const float4* as_float4(const float* values) { return reinterpret_cast<const float4*>(values); }
float4* as_float4(float* values) { return reinterpret_cast<float4*>(values); }

} // namespace

void wait() {
  check(cudaGetLastError());
  check(cudaStreamSynchronize(stream()));
}

void fill_with_noise(float* out, size_t n, unsigned seed) {
  noise_kernel<<<blocks_for(n), group_size, 0, stream()>>>(out, n, seed);
}

bool are_close(const float* a, const float* b, size_t n, float relative_tolerance) {
  unsigned differs = 1;
  check(cudaMemsetAsync(scratch<void>(), 0, sizeof differs, stream()));
  difference_kernel<<<blocks_for(n), group_size, 0, stream()>>>(scratch<unsigned>(), a, b, n,
                                                                relative_tolerance);
  check(cudaMemcpyAsync(&differs, scratch<void>(), sizeof differs, cudaMemcpyDefault, stream()));
  wait();
  return differs == 0;
}

void copy(float* out, const float* a, size_t n) {
  copy_kernel<<<blocks_for(n), group_size, 0, stream()>>>(out, a, n);
}
void copy_tuned(float* out, const float* a, size_t n) {
  copy_kernel<<<blocks_for(n / 4), group_size, 0, stream()>>>(as_float4(out), as_float4(a), n / 4);
}
void triad(float* out, const float* a, const float* b, size_t n) {
  triad_kernel<<<blocks_for(n), group_size, 0, stream()>>>(out, a, b, n);
}
void triad_tuned(float* out, const float* a, const float* b, size_t n) {
  triad_kernel<<<blocks_for(n / 4), group_size, 0, stream()>>>(as_float4(out), as_float4(a), as_float4(b),
                                                               n / 4);
}
void stencil(float* out, const float* a, int n) {
  stencil_kernel<<<dim3((n + 31) / 32, (n + 7) / 8), dim3(32, 8), 0, stream()>>>(out, a, n);
}
void transcendentals(float* out, const float* a, size_t n) {
  transcendentals_kernel<<<blocks_for(n), group_size, 0, stream()>>>(out, a, n);
}

void dot(float* out, const float* a, const float* b, size_t n) {
  check(cudaMemsetAsync(out, 0, sizeof(float), stream()));
  dot_kernel<<<dot_blocks, group_size, 0, stream()>>>(out, a, b, n);
}
void dot_by_cub(float* out, const float* a, const float* b, size_t n) {
  size_t size = scratch_size;
  check(cub::DeviceReduce::TransformReduce(scratch<void>(), size, thrust::counting_iterator<int>{0}, out,
                                           static_cast<int>(n), cuda::std::plus<float>{}, product_at{a, b},
                                           0.0F, stream()));
}
void group_reduce_by_cub(float* out, const float* a, size_t n) {
  group_reduce_kernel<<<blocks_for(n), group_size, 0, stream()>>>(out, a);
}
void group_scan_by_cub(float* out, const float* a, size_t n) {
  group_scan_kernel<<<blocks_for(n), group_size, 0, stream()>>>(out, a);
}

void matmul(float* out, const float* a, const float* b, int n) {
  const dim3 grid(n / matmul_tile, n / matmul_tile);
  matmul_kernel<<<grid, dim3(matmul_tile, matmul_tile), 0, stream()>>>(out, a, b, n);
}
void transpose(float* out, const float* a, int n) {
  const dim3 grid(n / transpose_tile, n / transpose_tile);
  transpose_kernel<<<grid, dim3(transpose_tile, transpose_rows), 0, stream()>>>(out, a, n);
}
void scan(float* out, const float* a, size_t n) {
  scan_kernel<<<blocks_for(n), group_size, 0, stream()>>>(out, a);
}
void histogram(unsigned* out, const float* a, int n) {
  check(cudaMemsetAsync(out, 0, histogram_bins * sizeof(unsigned), stream()));
  histogram_kernel<<<histogram_groups, group_size, 0, stream()>>>(out, a, n);
}
void n_body(float* out, const float* a, int n) {
  n_body_kernel<<<blocks_for(n), group_size, 0, stream()>>>(out, as_float4(a), n);
}
void softmax(float* out, const float* a, int n) { softmax_kernel<<<n, group_size, 0, stream()>>>(out, a, n); }

} // namespace bench::with_cuda
