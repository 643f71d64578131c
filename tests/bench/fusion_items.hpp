// What one item does in the rows on fusion and loops. The SYCL kernels and their CUDA twins both call these.
#pragma once

#include <cmath>

#ifdef __CUDACC__
#define BENCH_ITEM __device__ inline
#else
#define BENCH_ITEM inline
#endif

namespace bench {

inline constexpr int chain_stages = 6, long_chain_stages = 1000, optimiser_stages = 8;

BENCH_ITEM float blended(float a, float b) { return 0.5F * a + b; }

// `count` is a power of two.
BENCH_ITEM float smoothed(const float* in, unsigned i, unsigned count) {
  return 0.25F * (in[(i - 1) & (count - 1)] + in[(i + 1) & (count - 1)]) + 0.5F * in[i];
}

struct optimiser {
  float *weight, *gradient, *mean, *square, *step;
};

// Adam with weight decay, an operation at a time, as a tensor library issues it.
template <int Stage> BENCH_ITEM void optimise(const optimiser& of, unsigned i) {
  if (Stage == 0) of.gradient[i] *= 0.125F;
  if (Stage == 1) of.gradient[i] += 0.01F * of.weight[i];
  if (Stage == 2) of.mean[i] = 0.9F * of.mean[i] + 0.1F * of.gradient[i];
  if (Stage == 3) of.square[i] = 0.999F * of.square[i] + 0.001F * of.gradient[i] * of.gradient[i];
  if (Stage == 4) of.step[i] = sqrtf(1.5F * of.square[i]) + 1e-8F;
  if (Stage == 5) of.step[i] = 1.1F * of.mean[i] / of.step[i];
  if (Stage == 6) of.weight[i] += 1e-3F * of.step[i];
  if (Stage == 7) of.gradient[i] = 0;
}

// Conjugate gradients for the five-point Laplacian.
struct solver {
  static constexpr unsigned side = 256, cells = side * side;
  struct scalars {
    double r_r, p_ap, next_r_r;
    int is_unsolved;
  };

  double *x, *r, *p, *ap;
  scalars* now;
};

// These two give the item's term of a sum.
BENCH_ITEM double multiply(const solver& of, unsigned i) {
  const unsigned side = solver::side;
  const double* p = of.p;
  of.ap[i] = 4 * p[i] - (i % side > 0 ? p[i - 1] : 0) - (i % side + 1 < side ? p[i + 1] : 0) -
             (i >= side ? p[i - side] : 0) - (i + side < solver::cells ? p[i + side] : 0);
  return p[i] * of.ap[i];
}
BENCH_ITEM double descend(const solver& of, unsigned i) {
  const double length = of.now->r_r / of.now->p_ap;
  of.x[i] += length * of.p[i];
  of.r[i] -= length * of.ap[i];
  return of.r[i] * of.r[i];
}
BENCH_ITEM void turn(const solver& of, unsigned i) {
  of.p[i] = of.r[i] + of.now->next_r_r / of.now->r_r * of.p[i];
}
BENCH_ITEM void advance(const solver& of) {
  const double r_r = of.now->next_r_r;
  *of.now = {r_r, 0, 0, r_r > 1e-16 * solver::cells ? 1 : 0};
}

} // namespace bench
