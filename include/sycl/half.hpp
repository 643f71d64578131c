#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/half_conversion.hpp>
#include <sycl/detail/narrow_float.hpp>
#include <sycl/detail/value_traits.hpp>

#include <limits>
#include <type_traits>

namespace sycl {

// IEEE 754 binary16. It mixes with other numbers as float does: integers become half, wider floats win.
class half : public detail::narrow_float<half, _Float16> {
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
  constexpr half(float value) noexcept : narrow_float(detail::to_binary16(value)) {}
  // Rounds once, which going through float would not.
  template <typename T, std::enable_if_t<std::is_arithmetic_v<T> || std::is_same_v<T, _Float16>, int> = 0>
  constexpr half(T value) noexcept : narrow_float(detail::to_binary16(value)) {}
  template <typename T, std::enable_if_t<std::is_same_v<T, ext::oneapi::bfloat16>, int> = 0>
  constexpr half(T value) noexcept : half(float(value)) {}

  constexpr operator float() const noexcept { return detail::from_binary16(stored()); }

  // Float has enough bits for the second rounding to be harmless, so the optimiser turns each of these
  // into one half instruction where the target has it.
#define SHEAF_HALF_ARITHMETIC(op)                                                                            \
  friend constexpr half operator op(half lhs, half rhs) noexcept { return float(lhs) op float(rhs); }        \
  template <typename L, typename R, typename Common = common<L, R>>                                          \
  friend constexpr Common operator op(L lhs, R rhs) noexcept {                                               \
    return static_cast<Common>(lhs) op static_cast<Common>(rhs);                                             \
  }
  SHEAF_HALF_ARITHMETIC(+)
  SHEAF_HALF_ARITHMETIC(-)
  SHEAF_HALF_ARITHMETIC(*)
  SHEAF_HALF_ARITHMETIC(/)
#undef SHEAF_HALF_ARITHMETIC
};

} // namespace sycl

template <>
class std::numeric_limits<sycl::half> : public sycl::detail::narrow_float_limits<sycl::half, 11> {};
template <> struct std::hash<sycl::half> : sycl::detail::narrow_float_hash<sycl::half> {};

#include <sycl/detail/epilogue.hpp>
