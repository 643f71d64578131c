// What the 16-bit floating-point types, half and bfloat16, have in common.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <limits>
#include <type_traits>
#include <typeindex> // the lightest header that declares std::hash

namespace sycl::detail {

// A namespace apart, lest argument-dependent lookup on a derived class find all of detail.
namespace narrow {

// T converts to and from float and has the four binary operators. The built-in comparisons apply to the
// exact float value.
template <typename T, typename Storage> class narrow_float {
  // An operand that is a T, or else a stand-in for one, which the built-in comparisons would convert twice.
  template <bool IsStandIn> struct operand {
    template <typename X, std::enable_if_t<IsStandIn ? std::is_convertible_v<const X&, T> &&
                                                           !std::is_convertible_v<const X&, float>
                                                     : std::is_same_v<X, T>,
                                           int> = 0>
    constexpr operand(const X& given) : value(exact(given)) {}
    static constexpr float exact(T given) { return given; }
    float value;
  };

public:
#define SHEAF_COMPARE(op)                                                                                    \
  friend constexpr bool operator op(operand<true> x, operand<true> y) { return x.value op y.value; }         \
  friend constexpr bool operator op(operand<true> x, operand<false> y) { return x.value op y.value; }        \
  friend constexpr bool operator op(operand<false> x, operand<true> y) { return x.value op y.value; }
  // clang-format off
  SHEAF_COMPARE(==) SHEAF_COMPARE(!=) SHEAF_COMPARE(<) SHEAF_COMPARE(<=) SHEAF_COMPARE(>) SHEAF_COMPARE(>=)
#undef SHEAF_COMPARE

  constexpr T operator+() const noexcept { return self(); }
  // clang-format on
  constexpr T operator-() const noexcept { return -float(self()); }

  constexpr T& operator+=(T other) noexcept { return self() = self() + other; }
  constexpr T& operator-=(T other) noexcept { return self() = self() - other; }
  constexpr T& operator*=(T other) noexcept { return self() = self() * other; }
  constexpr T& operator/=(T other) noexcept { return self() = self() / other; }

  constexpr T& operator++() noexcept { return *this += 1.0F; }
  constexpr T& operator--() noexcept { return *this -= 1.0F; }
  constexpr T operator++(int) noexcept {
    const T old = self();
    ++*this;
    return old;
  }
  constexpr T operator--(int) noexcept {
    const T old = self();
    --*this;
    return old;
  }

  template <typename Char, typename Traits>
  friend std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out, T value) {
    return out << float(value);
  }
  template <typename Char, typename Traits>
  friend std::basic_istream<Char, Traits>& operator>>(std::basic_istream<Char, Traits>& in, T& value) {
    double wide = 0;
    in >> wide;
    value = static_cast<T>(wide);
    return in;
  }

protected:
  narrow_float() = default;
  constexpr explicit narrow_float(Storage stored) noexcept : stored_(stored) {}
  constexpr Storage stored() const noexcept { return stored_; }

private:
  constexpr T& self() noexcept { return static_cast<T&>(*this); }
  constexpr const T& self() const noexcept { return static_cast<const T&>(*this); }

  Storage stored_;
};

} // namespace narrow
using narrow::narrow_float;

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

} // namespace sycl::detail
