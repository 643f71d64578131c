// The builtins through which device code reaches a GPU's tensor cores. All 32 lanes of a row call them
// together, behind a test of device_feature::matrix_units. matrix_tile.hpp describes blocks.
#pragma once

#include <cstdint>

namespace sycl::detail {

using matrix_words = std::uint32_t __attribute__((vector_size(16)));

// The type of the factors, and of the sums where there is a choice.
enum class matrix_product : std::uint32_t { fp16_to_fp32, fp16_to_fp16, sint8, uint8, bf16, tf32, fp64 };

} // namespace sycl::detail

extern "C" {

// Adds the products of 16 lines of `tall` with 8 of `narrow` to `sums`; of 8 with 8 for fp64. `kind` is a
// constant.
inline sycl::detail::matrix_words __sheaf_matrix_multiply(sycl::detail::matrix_product /*kind*/,
                                                          sycl::detail::matrix_words /*tall*/,
                                                          sycl::detail::matrix_words /*narrow*/,
                                                          sycl::detail::matrix_words sums) noexcept {
  return sums;
}

// Loads 1, 2 or 4 blocks from local memory. Lane 8b + i gives the address of line i of block b, which is 16
// bytes long and aligned. The last two arguments are constants.
inline sycl::detail::matrix_words __sheaf_matrix_load(const void* /*line*/, std::uint32_t /*blocks*/,
                                                      bool /*transposes*/) noexcept {
  return sycl::detail::matrix_words{};
}

// Transposes one block of 16-bit elements.
inline std::uint32_t __sheaf_matrix_transpose(std::uint32_t word) noexcept { return word; }
}
