// The baselines of bench_matrix. Both make C = A * B for row-major halves, on a stream of their own.
#pragma once

namespace bench::with_cuda {

void multiply_by_wmma(const void* a, const void* b, float* c, int n);
void multiply_by_cublas(const void* a, const void* b, float* c, int n);
void wait_for_products();

} // namespace bench::with_cuda
