#pragma once

#include <sycl/detail/value_traits.hpp>

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <limits>
#include <type_traits>
#include <typeindex> // the lightest header that declares std::hash

namespace sycl {

// IEEE 754 binary16. It mixes with other numbers as float does: integers become half, wider floats win.
class half {
  template <typename T>
  static constexpr bool is_operand = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, half>;
  template <typename L, typename R>
  using common =
      std::enable_if_t<(std::is_same_v<L, half> && is_operand<R>) ||
                           (is_operand<L> && std::is_same_v<R, half>),
                       std::conditional_t<std::is_floating_point_v<L>, L,
                                          std::conditional_t<std::is_floating_point_v<R>, R, half>>>;

public:
  half() = default;
  constexpr half(float value) noexcept : value_(static_cast<_Float16>(value)) {}
  // Rounds once, which going through float would not.
  template <typename T, std::enable_if_t<std::is_arithmetic_v<T> || std::is_same_v<T, _Float16>, int> = 0>
  constexpr half(T value) noexcept : value_(static_cast<_Float16>(value)) {}

  constexpr operator float() const noexcept { return static_cast<float>(value_); }

  // Float has enough bits for the second rounding to be harmless, so the optimiser turns each of these
  // into one half instruction where the target has it.
#define SHEAF_HALF_ARITHMETIC(op)                                                                            \
  friend constexpr half operator op(half lhs, half rhs) noexcept { return float(lhs) op float(rhs); }        \
  template <typename L, typename R, typename Common = common<L, R>>                                          \
  friend constexpr Common operator op(L lhs, R rhs) noexcept {                                               \
    return static_cast<Common>(lhs) op static_cast<Common>(rhs);                                             \
  }                                                                                                          \
  constexpr half& operator op## = (half rhs) noexcept { return *this = *this op rhs; }
  SHEAF_HALF_ARITHMETIC(+)
  SHEAF_HALF_ARITHMETIC(-)
  SHEAF_HALF_ARITHMETIC(*)
  SHEAF_HALF_ARITHMETIC(/)
#undef SHEAF_HALF_ARITHMETIC

  // Comparisons need no operators: the built-in ones apply to the exact float value.
  constexpr half operator+() const noexcept { return *this; }
  constexpr half operator-() const noexcept { return -float(*this); }
  constexpr half& operator++() noexcept { return *this += 1; }
  constexpr half& operator--() noexcept { return *this -= 1; }
  constexpr half operator++(int) noexcept {
    const half old = *this;
    ++*this;
    return old;
  }
  constexpr half operator--(int) noexcept {
    const half old = *this;
    --*this;
    return old;
  }

  template <typename Char, typename Traits>
  friend std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out, half value) {
    return out << float(value);
  }
  template <typename Char, typename Traits>
  friend std::basic_istream<Char, Traits>& operator>>(std::basic_istream<Char, Traits>& in, half& value) {
    double wide = 0;
    in >> wide;
    value = wide;
    return in;
  }

private:
  _Float16 value_;
};

namespace detail {

// The limits of a 16-bit IEEE-style format with `Digits` significant bits.
template <typename T, int Digits> class narrow_float_limits {
  static constexpr unsigned unit = 1U << (Digits - 1); // of the exponent field
  static constexpr unsigned infinite = 0x8000U - unit;
  static constexpr T from_bits(unsigned bits) {
    return __builtin_bit_cast(T, static_cast<std::uint16_t>(bits));
  }
  static constexpr T power_of_two(int exponent) {
    return from_bits(unit * unsigned(max_exponent - 1 + exponent));
  }
  static constexpr int decimal(int bits) { return bits * 30103 / 100000; }

public:
  static constexpr bool is_specialized = true;
  static constexpr bool is_signed = true;
  static constexpr bool is_integer = false;
  static constexpr bool is_exact = false;
  static constexpr bool is_bounded = true;
  static constexpr bool is_modulo = false;
  static constexpr bool is_iec559 = Digits == 11;
  static constexpr bool has_infinity = true;
  static constexpr bool has_quiet_NaN = true;
  static constexpr bool has_signaling_NaN = true;
  static constexpr auto has_denorm = std::numeric_limits<float>::has_denorm;
  static constexpr bool has_denorm_loss = false;
  static constexpr bool tinyness_before = false;
  static constexpr bool traps = false;
  static constexpr std::float_round_style round_style = std::round_to_nearest;
  static constexpr int radix = 2;
  static constexpr int digits = Digits;
  static constexpr int max_exponent = 1 << (15 - Digits);
  static constexpr int min_exponent = 3 - max_exponent;
  static constexpr int digits10 = decimal(digits - 1);
  static constexpr int max_digits10 = decimal(digits) + 2;
  static constexpr int max_exponent10 = decimal(max_exponent);
  static constexpr int min_exponent10 = decimal(min_exponent - 1);

  static constexpr T min() noexcept { return from_bits(unit); }
  static constexpr T max() noexcept { return from_bits(infinite - 1); }
  static constexpr T lowest() noexcept { return from_bits(0x8000U | (infinite - 1)); }
  static constexpr T epsilon() noexcept { return power_of_two(1 - digits); }
  static constexpr T round_error() noexcept { return power_of_two(-1); }
  static constexpr T infinity() noexcept { return from_bits(infinite); }
  static constexpr T quiet_NaN() noexcept { return from_bits(infinite | (unit / 2)); }
  static constexpr T signaling_NaN() noexcept { return from_bits(infinite | (unit / 4)); }
  static constexpr T denorm_min() noexcept { return from_bits(1); }
};

template <typename T> struct narrow_float_hash {
  std::size_t operator()(T value) const noexcept { // the two zeros are equal, so they hash alike
    return float(value) == 0 ? 0 : __builtin_bit_cast(std::uint16_t, value);
  }
};

} // namespace detail
} // namespace sycl

template <>
class std::numeric_limits<sycl::half> : public sycl::detail::narrow_float_limits<sycl::half, 11> {};
template <> struct std::hash<sycl::half> : sycl::detail::narrow_float_hash<sycl::half> {};
