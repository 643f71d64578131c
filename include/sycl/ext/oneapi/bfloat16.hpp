#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/bfloat16_conversion.hpp>
#include <sycl/half.hpp>

#include <cstdint>
#include <iosfwd>
#include <limits>
#include <type_traits>

namespace sycl::ext::oneapi {

// The upper half of a float. Arithmetic with any other number gives a bfloat16, as in DPC++.
class bfloat16 : public sycl::detail::narrow_float<bfloat16, std::uint16_t> {
  template <typename L, typename R>
  using if_operands = std::enable_if_t<(std::is_same_v<L, bfloat16> || std::is_same_v<R, bfloat16>) &&
                                           (sycl::detail::is_number_v<L> || std::is_enum_v<L>) &&
                                           (sycl::detail::is_number_v<R> || std::is_enum_v<R>),
                                       int>;

public:
  bfloat16() = default;
  constexpr bfloat16(float value) noexcept : narrow_float(__sheaf_math_float2bfloat16(value)) {}
  // Rounds once, which going through the nearest float would not.
  template <typename T, std::enable_if_t<std::is_arithmetic_v<T>, bool> = true>
  constexpr bfloat16(T value) noexcept : bfloat16(sycl::detail::to_odd_float(value)) {}
  template <typename T, std::enable_if_t<std::is_same_v<T, half>, int> = 0>
  constexpr bfloat16(T value) noexcept : bfloat16(float(value)) {}

  constexpr operator float() const noexcept {
    return __builtin_bit_cast(float, std::uint32_t{stored()} << 16);
  }

#define SHEAF_BFLOAT16_ARITHMETIC(op)                                                                        \
  template <typename L, typename R, if_operands<L, R> = 0>                                                   \
  friend constexpr bfloat16 operator op(L lhs, R rhs) noexcept {                                             \
    return static_cast<float>(lhs) op static_cast<float>(rhs);                                               \
  }
  SHEAF_BFLOAT16_ARITHMETIC(+)
  SHEAF_BFLOAT16_ARITHMETIC(-)
  SHEAF_BFLOAT16_ARITHMETIC(*)
  SHEAF_BFLOAT16_ARITHMETIC(/)
#undef SHEAF_BFLOAT16_ARITHMETIC
};

namespace experimental {
using oneapi::bfloat16;
} // namespace experimental

} // namespace sycl::ext::oneapi

template <>
class std::numeric_limits<sycl::ext::oneapi::bfloat16>
    : public sycl::detail::narrow_float_limits<sycl::ext::oneapi::bfloat16, 8> {};
template <>
struct std::hash<sycl::ext::oneapi::bfloat16> : sycl::detail::narrow_float_hash<sycl::ext::oneapi::bfloat16> {
};

#include <sycl/detail/epilogue.hpp>
