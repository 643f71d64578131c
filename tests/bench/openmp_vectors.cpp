#include "openmp_vectors.hpp"

#include "shapes.hpp"
#include "vector_items.hpp"

#include <cmath>
#include <cstring>
#include <vector>

namespace bench::with_openmp {

template <class T> void by_hand<T>::n_body(T* out, const T* bodies, int n) {
  std::vector<T> columns(std::size_t{4} * n);
  for (int i = 0; i < 4 * n; ++i) columns[i % 4 * n + i / 4] = bodies[i];
  const T *xs = columns.data(), *ys = xs + n, *zs = ys + n, *masses = zs + n;
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    T x = 0, y = 0, z = 0;
#pragma omp simd reduction(+ : x, y, z)
    for (int k = 0; k < n; ++k) {
      const T dx = xs[k] - xs[i], dy = ys[k] - ys[i], dz = zs[k] - zs[i];
      const T inverse = 1 / std::sqrt(dx * dx + dy * dy + dz * dz + T(0.01));
      const T pull = masses[k] * inverse * inverse * inverse;
      x += dx * pull, y += dy * pull, z += dz * pull;
    }
    out[i] = std::sqrt(x * x + y * y + z * z);
  }
}

template <class T> void by_hand<T>::escape_times(T* out, int side) {
  constexpr int lanes = 64 / sizeof(T);
  using pack = T __attribute__((ext_vector_type(lanes)));
#pragma omp parallel for schedule(dynamic)
  for (int row = 0; row < side; ++row)
    for (int first = 0; first < side; first += lanes) {
      pack along = 0, x = 0, y = 0, steps = 0;
      for (int lane = 0; lane < lanes; ++lane) along[lane] = plane_coordinate<T>(first + lane, side);
      auto is_inside = x == 0;
      for (int step = 0; step < most_escape_steps; ++step) {
        is_inside &= x * x + y * y < 4;
        if (__builtin_reduce_or(is_inside) == 0) break;
        const pack next = x * x - y * y + along;
        y = 2 * x * y + plane_coordinate<T>(row, side), x = next;
        steps = is_inside ? steps + 1 : steps;
      }
      std::memcpy(&out[row * side + first], &steps, sizeof steps);
    }
}

template <class T> void by_hand<T>::group_sums(T* out, const T* a, std::size_t n) {
#pragma omp parallel for
  for (std::size_t group = 0; group < n / group_size; ++group) {
    T sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int item = 0; item < group_size; ++item) sum += a[group * group_size + item];
    out[group] = sum;
  }
}

template <class T> void by_hand<T>::heat(T* peak, T* fields) {
  using cell = plate<T>;
#pragma omp parallel
  for (int step = 0; step < cell::steps; ++step) {
    const T* now = fields + step % 2 * cell::cells;
    T* next = fields + (1 - step % 2) * cell::cells;
#pragma omp for
    for (int row = 0; row < cell::size; ++row)
#pragma omp simd
      for (int column = 0; column < cell::size; ++column) {
        const std::size_t i = (row + 1) * cell::pitch + column + 1;
        const T heat =
            now[i] + (cell::heating(row, column) + cell::conduction(&now[i]) - cell::radiation(now[i]));
        next[i] = heat;
        peak[i] = peak[i] < heat ? heat : peak[i];
      }
  }
}

template struct by_hand<float>;
template struct by_hand<double>;

} // namespace bench::with_openmp
