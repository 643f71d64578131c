#pragma once

#include <cstddef>
#include <cstdint>

namespace sheaf {

inline constexpr std::uint64_t kibibyte = 1024;
inline constexpr std::uint64_t mebibyte = 1024 * kibibyte;

constexpr std::uint64_t divide_up(std::uint64_t value, std::uint64_t divisor) {
  if (value <= divisor) return value != 0 ? 1 : 0; // the usual case in a launch, which a division would slow
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t step) {
  return divide_up(value, step) * step;
}

template <std::size_t Count>
constexpr std::uint64_t saturated_product(const std::uint64_t (&factors)[Count]) {
  std::uint64_t product = 1;
  for (const std::uint64_t factor : factors)
    if (__builtin_mul_overflow(product, factor, &product)) product = UINT64_MAX; // a later zero still counts
  return product;
}

} // namespace sheaf
