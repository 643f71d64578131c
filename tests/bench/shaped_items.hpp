// Items whose shapes need an optimisation of their own, or a variant. Both sides compile this text.
#pragma once

#include "fusion_items.hpp"

#include <cmath>

namespace bench {

enum class item_shape : unsigned char { many_sines, data_branch, private_array, common_minimum, row_filter };

struct shaped_arguments {
  float* out;
  const float *a, *b;
  int count, width, divisor;
};

// `take_minimum` is the side's own atomic operation.
template <item_shape Shape, class Minimum>
BENCH_ITEM void run_shaped(shaped_arguments with, int i, [[maybe_unused]] Minimum take_minimum) {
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
    take_minimum(reinterpret_cast<unsigned*>(with.out), static_cast<unsigned>(with.a[i] * 1e6F) + 0x3f800000);
  } else {
    for (int at = i * with.width; at < (i + 1) * with.width; ++at)
      with.out[at] = with.a[at] + with.b[at / with.divisor];
  }
}

namespace with_cuda {
void run_shaped(item_shape shape, const shaped_arguments& with);
}

} // namespace bench
