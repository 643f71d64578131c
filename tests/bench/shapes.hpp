// Sizes that the SYCL kernels and their CUDA twins share.
#pragma once

namespace bench {

inline constexpr int group_size = 256;
inline constexpr int matmul_tile = 16;
inline constexpr int transpose_tile = 32, transpose_rows = 8;
inline constexpr int histogram_bins = 256, histogram_groups = 1024;
inline constexpr int small_kernel_items = 16384; // of a node in a chain
inline constexpr int tiny_kernel_items = 32;     // of a bare launch, or a node in a fan-out

} // namespace bench
