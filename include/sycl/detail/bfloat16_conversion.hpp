// Rounding to bfloat16. Wider values go through float, rounded to odd: the last bit then says that something
// was cut off, so the second rounding gives what a single one would.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

namespace sycl::detail {

template <typename Unsigned> constexpr float integer_to_odd_float(Unsigned value) noexcept {
  const auto high = static_cast<std::uint64_t>(value >> 32 >> 32);
  const int width =
      high != 0 ? 128 - __builtin_clzll(high) : 64 - __builtin_clzll(static_cast<std::uint64_t>(value) | 1);
  const int excess = width - std::numeric_limits<float>::digits;
  const Unsigned last_bit = Unsigned{1} << (excess > 0 ? excess : 0);
  const Unsigned cut = value & (last_bit - 1);
  return static_cast<float>((value - cut) | (cut != 0 ? last_bit : 0));
}

template <typename T> constexpr float to_odd_float(T value) noexcept {
  if constexpr (sizeof(T) <= 2 || std::is_same_v<T, float>) {
    return static_cast<float>(value);
  } else if constexpr (std::is_integral_v<T>) {
    using wide = std::common_type_t<std::make_unsigned_t<T>, std::uint64_t>;
    const auto bits = static_cast<wide>(value);
    return value > 0 || bits == 0 ? detail::integer_to_odd_float(bits)
                                  : -detail::integer_to_odd_float(0 - bits);
  } else {
    const auto nearest = static_cast<float>(value);
    const T rounded = nearest;
    const auto bits = __builtin_bit_cast(std::uint32_t, nearest);
    const bool is_inexact = rounded < value || rounded > value;
    const bool has_grown = is_inexact && (rounded > value) == (value > 0);
    return __builtin_bit_cast(float, (bits - has_grown) | is_inexact);
  }
}

} // namespace sycl::detail

// Both round to nearest even. A GPU has an instruction for each.
extern "C" {

constexpr std::uint16_t __sheaf_math_float2bfloat16(float value) noexcept {
  const auto bits = __builtin_bit_cast(std::uint32_t, value);
  if ((bits & 0x7fffffffU) > 0x7f800000U) return 0x7fff;
  return static_cast<std::uint16_t>((bits + 0x7fffU + ((bits >> 16) & 1U)) >> 16);
}

inline std::uint16_t __sheaf_math_bfloat16_fma(std::uint16_t x, std::uint16_t y, std::uint16_t z) noexcept {
  const auto widen = [](std::uint32_t bits) -> double { return __builtin_bit_cast(float, bits << 16); };
  // In double the product is exact, and so is what the sum has lost.
  const double product = widen(x) * widen(y);
  const double sum = product + widen(z);
  const double added = sum - product;
  const double lost = (product - (sum - added)) + (widen(z) - added);
  const bool is_inexact = lost < 0 || lost > 0;
  const bool has_grown = is_inexact && (lost < 0) == (sum > 0);
  const auto odd =
      __builtin_bit_cast(double, (__builtin_bit_cast(std::uint64_t, sum) - has_grown) | is_inexact);
  return __sheaf_math_float2bfloat16(sycl::detail::to_odd_float(odd));
}
}
