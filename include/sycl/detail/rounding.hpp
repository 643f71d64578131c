// Conversions between numbers under a rounding mode, with no use of the floating-point environment.
#pragma once

#include <sycl/detail/elementwise.hpp>

#include <cmath>
#include <limits>
#include <type_traits>

namespace sycl {

enum class rounding_mode { automatic, rte, rtz, rtp, rtn };

namespace detail {

// The type in which functions of T are evaluated.
template <typename T> struct working_type : std::conditional<std::is_class_v<T>, float, T> {};
template <typename T> using working_t = typename working_type<T>::type;

// The neighbour of a floating-point value that is not a NaN.
template <typename T> T adjacent(T value, bool upwards) {
  using bits = bits_t<T>;
  constexpr bits sign = bits(1) << (8 * sizeof(T) - 1);
  const bits old = __builtin_bit_cast(bits, value);
  if (bits(old & ~sign) == 0) return __builtin_bit_cast(T, bits(upwards ? 1 : sign | 1));
  const bool grows = ((old & sign) == 0) == upwards;
  return __builtin_bit_cast(T, bits(grows ? old + 1 : old - 1));
}

// The sign of `rounded - exact`, found without another rounding.
template <typename From> int rounding_direction(double rounded, From exact) {
  if constexpr (std::is_integral_v<From>) {
    using limits = std::numeric_limits<From>;
    if (rounded >= 2 * static_cast<double>(From(1) << (limits::digits - 1))) return 1;
    if (rounded < static_cast<double>(limits::min())) return -1;
    return int(static_cast<From>(rounded) > exact) - int(static_cast<From>(rounded) < exact);
  } else {
    return int(rounded > static_cast<double>(exact)) - int(rounded < static_cast<double>(exact));
  }
}

template <rounding_mode Mode, typename T> T round_to_integer(T value) {
  switch (Mode) {
  case rounding_mode::rtz: return std::trunc(value);
  case rounding_mode::rtp: return std::ceil(value);
  case rounding_mode::rtn: return std::floor(value);
  default: return std::rint(value);
  }
}

// `automatic` follows the source type, so floating-point values go to the nearest integer, as in DPC++.
template <typename To, rounding_mode Mode, typename From> To convert_number(From value) {
  if constexpr (std::is_same_v<From, std::byte>) {
    return convert_number<To, Mode>(static_cast<unsigned char>(value));
  } else if constexpr (std::is_same_v<To, std::byte>) {
    return static_cast<To>(convert_number<unsigned char, Mode>(value));
  } else if constexpr (is_floating_v<From> && !is_floating_v<To>) {
    return static_cast<To>(round_to_integer<Mode, working_t<From>>(value));
  } else if constexpr (!is_floating_v<To> || Mode == rounding_mode::automatic || Mode == rounding_mode::rte) {
    return static_cast<To>(value);
  } else {
    const To nearest = static_cast<To>(value);
    const bool upwards = Mode == rounding_mode::rtp || (Mode == rounding_mode::rtz && value < From(0));
    const int direction = detail::rounding_direction(static_cast<double>(nearest), value);
    return direction == (upwards ? -1 : 1) ? detail::adjacent(nearest, upwards) : nearest;
  }
}

} // namespace detail
} // namespace sycl
