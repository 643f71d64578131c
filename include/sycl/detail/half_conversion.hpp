// Conversions to and from binary16. Devices have instructions for them. Host code mostly does not, and the
// compiler's helper functions take up to 100 ns, so there they are done inline.
#pragma once

#include <sycl/detail/builtins.hpp>

#include <cstdint>
#include <limits>
#include <type_traits>

namespace sycl::detail {

constexpr bool compiler_converts_half() {
#ifdef __F16C__
  return true;
#else
  return __builtin_is_constant_evaluated() || __sheaf_is_device();
#endif
}

// Rounds a float or double to nearest even.
template <typename T> std::uint16_t half_bits_of(T value) {
  using bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  constexpr int fraction_width = std::numeric_limits<T>::digits - 1;
  constexpr int bias = std::numeric_limits<T>::max_exponent - 1;
  constexpr bits leading_one = bits{1} << fraction_width;

  const auto all = __builtin_bit_cast(bits, value);
  const bits size = all << 1 >> 1;
  const unsigned sign = all == size ? 0 : 0x8000;
  const int exponent = static_cast<int>(size >> fraction_width) - bias;
  if (exponent > 15)
    return static_cast<std::uint16_t>(sign | (size > (2 * bias + 1) * leading_one ? 0x7e00 : 0x7c00));
  if (exponent < -25) return static_cast<std::uint16_t>(sign);

  const int half_exponent = exponent < -14 ? -14 : exponent;
  const int dropped = fraction_width - 10 + half_exponent - exponent;
  const bits significand = size % leading_one + leading_one;
  const bits rounded =
      (significand + (bits{1} << (dropped - 1)) - 1 + (significand >> dropped & 1)) >> dropped;
  // The leading one, and a carry out of it, add to the exponent.
  return static_cast<std::uint16_t>(sign | ((static_cast<bits>(half_exponent + 14) << 10) + rounded));
}

inline float float_of_half_bits(std::uint32_t bits) {
  const std::uint32_t size = bits & 0x7fff;
  const std::uint32_t rebias = size >= 0x7c00 ? 255 - 31 : 127 - 15;
  const std::uint32_t wide = size < 0x400
                                 ? __builtin_bit_cast(std::uint32_t, static_cast<float>(size) * 0x1p-24F)
                                 : (size << 13) + (rebias << 23);
  return __builtin_bit_cast(float, (bits & 0x8000) << 16 | wide);
}

template <typename T> constexpr _Float16 to_binary16(T value) {
  // An integer that float cannot hold exactly is far beyond the range of half.
  using source = std::conditional_t<std::is_integral_v<T>, float, T>;
  if constexpr (std::is_same_v<source, float> || std::is_same_v<source, double>)
    if (!compiler_converts_half())
      return __builtin_bit_cast(_Float16, half_bits_of(static_cast<source>(value)));
  return static_cast<_Float16>(value);
}

constexpr float from_binary16(_Float16 value) {
  return compiler_converts_half() ? static_cast<float>(value)
                                  : float_of_half_bits(__builtin_bit_cast(std::uint16_t, value));
}

} // namespace sycl::detail
