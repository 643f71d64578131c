// Twins under OpenMP that are vectorised by hand. T is float or double, and sizes are multiples of 256.
#pragma once

#include <cstddef>

namespace bench::with_openmp {

template <class T> struct by_hand {
  static void n_body(T* out, const T* bodies, int n);
  static void escape_times(T* out, int side);
  // The sum of each group_size elements.
  static void group_sums(T* out, const T* a, std::size_t n);
  // All of plate<T>::steps, each as one loop. `fields` holds two.
  static void heat(T* peak, T* fields);
};

} // namespace bench::with_openmp
