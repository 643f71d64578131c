#include "openmp_baselines.hpp"

#include <algorithm>

namespace bench::with_openmp {

void triad(double* out, const double* a, const double* b, std::size_t n) {
#pragma omp parallel for simd
  for (std::size_t i = 0; i < n; ++i) out[i] = a[i] + 0.4 * b[i];
}

void dot(double* out, const double* a, const double* b, std::size_t n) {
  double sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
  for (std::size_t i = 0; i < n; ++i) sum += a[i] * b[i];
  *out = sum;
}

void matmul(double* out, const double* a, const double* b, int n) {
#pragma omp parallel for
  for (int row = 0; row < n; ++row) {
    for (int column = 0; column < n; ++column) out[row * n + column] = 0;
    for (int k = 0; k < n; ++k)
#pragma omp simd
      for (int column = 0; column < n; ++column) out[row * n + column] += a[row * n + k] * b[k * n + column];
  }
}

void blocked_matmul(double* out, const double* a, const double* b, int n) {
  constexpr int block = 64;            // of `b`, which stays in the nearest cache
  constexpr int rows = 4, columns = 8; // of `out`, which stay in registers
#pragma omp parallel for
  for (int left = 0; left < n; left += block) {
    for (int start = 0; start < n; start += block) {
      double packed[block][block];
      for (int k = 0; k < block; ++k) std::copy_n(&b[(start + k) * n + left], block, packed[k]);
      for (int top = 0; top < n; top += rows) {
        for (int x = 0; x < block; x += columns) {
          double sums[rows][columns] = {};
          for (int k = 0; k < block; ++k)
            for (int y = 0; y < rows; ++y)
              for (int i = 0; i < columns; ++i) sums[y][i] += a[(top + y) * n + start + k] * packed[k][x + i];
          for (int y = 0; y < rows; ++y) {
            double* result = &out[(top + y) * n + left + x];
            for (int i = 0; i < columns; ++i) result[i] = (start == 0 ? 0 : result[i]) + sums[y][i];
          }
        }
      }
    }
  }
}

} // namespace bench::with_openmp
