// Items whose shapes need an optimisation of their own, or a variant. Both sides compile this text.
#pragma once

#include "fusion_items.hpp"

#include <cmath>

namespace bench {

enum class item_shape : unsigned char {
  many_sines,
  data_branch,
  private_array,
  common_minimum,
  variable_step,
  lane_sums,
  row_filter
};

struct shaped_arguments {
  float* out;
  const float *a, *b;
  int count, width, divisor;
};

// `side` has what CUDA and SYCL spell differently.
template <item_shape Shape, class Side>
BENCH_ITEM void run_shaped(shaped_arguments with, int i, [[maybe_unused]] Side side) {
  if (i >= with.count) return;
  if constexpr (Shape == item_shape::many_sines) {
    double turned[14];
#pragma unroll
    for (int k = 0; k < 14; ++k) turned[k] = sin(with.a[i] * (k + 1.5)) * cos(with.b[i] * (k + 0.5));
    double sum = 20;
#pragma unroll
    for (int k = 0; k < 14; ++k) sum += turned[k] * turned[13 - k];
    with.out[i] = static_cast<float>(sum);
  } else if constexpr (Shape == item_shape::data_branch) {
    with.out[i] = with.a[i] < 0.5F ? 0 : with.b[i];
  } else if constexpr (Shape == item_shape::private_array) {
    char seen[24];
    int repeats = 0;
    for (int k = 0; k < with.width; ++k) {
      seen[k] = static_cast<char>(with.a[i + k] * 8);
      for (int earlier = 0; earlier < k; ++earlier) repeats += seen[earlier] == seen[k] ? 1 : 0;
    }
    with.out[i] = static_cast<float>(repeats);
  } else if constexpr (Shape == item_shape::common_minimum) {
    side.take_minimum(reinterpret_cast<unsigned*>(with.out),
                      static_cast<unsigned>(with.a[i] * 1e6F) + 0x3f800000);
  } else if constexpr (Shape == item_shape::variable_step) {
    float sum = 0;
    for (int row = 0; row < with.divisor; ++row)
      for (int at = i % 32; at < with.width; at += with.divisor) sum += with.a[i + at] * with.b[row + at];
    with.out[i] = sum;
  } else if constexpr (Shape == item_shape::lane_sums) {
    float value = with.a[i];
    for (int round = 0; round < with.width; ++round) value = side.lane_sum(value) * 0.03125F + with.b[i];
    with.out[i] = value;
  } else {
    for (int at = i * with.width; at < (i + 1) * with.width; ++at)
      with.out[at] = with.a[at] + with.b[at / with.divisor];
  }
}

namespace with_cuda {
void run_shaped(item_shape shape, const shaped_arguments& with);
}

} // namespace bench
