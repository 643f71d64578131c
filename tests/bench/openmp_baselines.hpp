// Loops under OpenMP, built for the machine that builds them.
#pragma once

#include <cstddef>

namespace bench::with_openmp {

void triad(double* out, const double* a, const double* b, std::size_t n);
void dot(double* out, const double* a, const double* b, std::size_t n);
void matmul(double* out, const double* a, const double* b, int n);
// The same, blocked for the caches and the registers. `n` is a multiple of 64.
void blocked_matmul(double* out, const double* a, const double* b, int n);

} // namespace bench::with_openmp
