// The twin of examples/matrix_multiply/tiled_product.hpp.
#include "wmma_product.hpp"

#include "../bench/cuda_support.cuh"

#include <cublas_v2.h>
#include <mma.h>

namespace bench::with_cuda {
namespace {

constexpr int side = 128, depth = 32, items = 256, unit = 16, rows = 4, columns = 2;
constexpr int chunk_size = 8, a_stride = depth + chunk_size, b_stride = side + chunk_size;
constexpr int chunks_each = side * depth / chunk_size / items;

__global__ __launch_bounds__(items) void tiled_product(const __half* a, const __half* b, float* c, int n) {
  using namespace nvcuda::wmma;
  // As chunks, or nvcc would store them a word at a time.
  __shared__ __align__(32) uint4 a_chunks[2 * side * a_stride / chunk_size];
  __shared__ __align__(32) uint4 b_chunks[2 * depth * b_stride / chunk_size];
  const auto* a_tile = reinterpret_cast<const __half*>(a_chunks);
  const auto* b_tile = reinterpret_cast<const __half*>(b_chunks);
  const int rank = threadIdx.x;
  const int top = blockIdx.y * side, left = blockIdx.x * side;
  const int own_top = rank / 32 / 4 * rows * unit, own_left = rank / 32 % 4 * columns * unit;

  uint4 next_a[chunks_each], next_b[chunks_each];
  const auto fetch = [&](int k) {
    for (int i = 0; i < chunks_each; ++i) {
      const int at = (i * items + rank) * chunk_size;
      next_a[i] = *reinterpret_cast<const uint4*>(a + std::size_t(top + at / depth) * n + k + at % depth);
      next_b[i] = *reinterpret_cast<const uint4*>(b + std::size_t(k + at / side) * n + left + at % side);
    }
  };
  const auto put = [&](int half) {
    for (int i = 0; i < chunks_each; ++i) {
      const int at = (i * items + rank) * chunk_size;
      a_chunks[unsigned((half * side + at / depth) * a_stride + at % depth) / chunk_size] = next_a[i];
      b_chunks[unsigned((half * depth + at / side) * b_stride + at % side) / chunk_size] = next_b[i];
    }
  };

  fragment<matrix_a, unit, unit, unit, __half, row_major> from_a[rows];
  fragment<matrix_b, unit, unit, unit, __half, row_major> from_b[columns];
  fragment<accumulator, unit, unit, unit, float> sums[rows][columns];
  for (auto& row : sums)
    for (auto& sum : row) fill_fragment(sum, 0);

  fetch(0);
  for (int k = 0, half = 0; k < n; k += depth, half ^= 1) {
    put(half);
    __syncthreads();
    if (k + depth < n) fetch(k + depth);
    for (int step = 0; step < depth; step += unit) {
      for (int i = 0; i < rows; ++i)
        load_matrix_sync(from_a[i], a_tile + ((half * side + own_top + i * unit) * a_stride + step),
                         a_stride);
      for (int j = 0; j < columns; ++j)
        load_matrix_sync(from_b[j], b_tile + ((half * depth + step) * b_stride + own_left + j * unit),
                         b_stride);
      for (int i = 0; i < rows; ++i)
        for (int j = 0; j < columns; ++j) mma_sync(sums[i][j], from_a[i], from_b[j], sums[i][j]);
    }
  }

  float* corner = c + std::size_t(top + own_top) * n + left + own_left;
  for (int i = 0; i < rows; ++i)
    for (int j = 0; j < columns; ++j)
      store_matrix_sync(corner + (i * unit * n + j * unit), sums[i][j], n, mem_row_major);
}

void check_blas(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error{cublasGetStatusString(status)};
}

} // namespace

void multiply_by_wmma(const void* a, const void* b, float* c, int n) {
  tiled_product<<<dim3(n / side, n / side), items, 0, stream()>>>(static_cast<const __half*>(a),
                                                                  static_cast<const __half*>(b), c, n);
  check(cudaGetLastError());
}

void multiply_by_cublas(const void* a, const void* b, float* c, int n) {
  static const cublasHandle_t blas = [] {
    cublasHandle_t made = nullptr;
    check_blas(cublasCreate(&made));
    check_blas(cublasSetStream(made, stream()));
    return made;
  }();
  // cuBLAS goes by columns, so the factors change places.
  const float one = 1, zero = 0;
  check_blas(cublasGemmEx(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, CUDA_R_16F, n, a, CUDA_R_16F, n,
                          &zero, c, CUDA_R_32F, n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
}

void wait_for_products() { check(cudaStreamSynchronize(stream())); }

} // namespace bench::with_cuda
