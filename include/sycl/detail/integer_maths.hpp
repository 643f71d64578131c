// The integer built-in functions, and those that take any number, for one element. They are written as the
// idioms that the optimiser turns into single instructions.
#pragma once

#include <sycl/detail/rounding.hpp>

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace sycl::detail::maths {

__extension__ using int128 = __int128;
__extension__ using uint128 = unsigned __int128;

template <typename T> inline constexpr int width = 8 * sizeof(T);
// An integer of twice the width and the same signedness.
template <typename T>
using doubled_t =
    std::conditional_t<sizeof(T) == 8, std::conditional_t<std::is_signed_v<T>, int128, uint128>,
                       std::conditional_t<std::is_signed_v<T>, signed_of_size<2 * sizeof(T)>, bits_t<T[2]>>>;
// Arithmetic in this type wraps, and never promotes to int.
template <typename T> using wrapping_t = std::common_type_t<bits_t<T>, unsigned>;
template <typename T> constexpr wrapping_t<T> bits_of(T x) { return __builtin_bit_cast(bits_t<T>, x); }

template <typename T> constexpr T max(T x, T y) {
  if constexpr (is_floating_v<T>)
    return std::fmax(working_t<T>(x), working_t<T>(y));
  else
    return x < y ? y : x;
}
template <typename T> constexpr T min(T x, T y) {
  if constexpr (is_floating_v<T>)
    return std::fmin(working_t<T>(x), working_t<T>(y));
  else
    return y < x ? y : x;
}
template <typename T> constexpr T clamp(T x, T low, T high) { return maths::min(maths::max(x, low), high); }

template <typename T> T abs_diff(T x, T y) {
  return T(x < y ? bits_of(y) - bits_of(x) : bits_of(x) - bits_of(y));
}
template <typename T> T abs(T x) {
  if constexpr (is_floating_v<T>)
    return std::fabs(working_t<T>(x));
  else
    return maths::abs_diff(x, T(0));
}

template <typename T> T saturated(bool high) {
  return high ? std::numeric_limits<T>::max() : std::numeric_limits<T>::min();
}
template <typename T> T add_sat(T x, T y) {
  T sum;
  return __builtin_add_overflow(x, y, &sum) ? saturated<T>(y > 0) : sum;
}
template <typename T> T sub_sat(T x, T y) {
  T difference;
  return __builtin_sub_overflow(x, y, &difference) ? saturated<T>(!(y > 0)) : difference;
}
template <typename T> T mad_sat(T x, T y, T z) {
  using wide = doubled_t<T>;
  return T(maths::clamp<wide>(wide(wide(x) * wide(y) + wide(z)), saturated<T>(false), saturated<T>(true)));
}

template <typename T> T hadd(T x, T y) { return T((x & y) + ((x ^ y) >> 1)); }
template <typename T> T rhadd(T x, T y) { return T((x | y) - ((x ^ y) >> 1)); }
template <typename T> T mul_hi(T x, T y) { return T((doubled_t<T>(x) * doubled_t<T>(y)) >> width<T>); }
template <typename T> T mad_hi(T x, T y, T z) {
  const auto sum = bits_of(maths::mul_hi(x, y)) + bits_of(z);
  return T(sum);
}
// The result is unspecified for operands beyond 24 bits, and a full product is the faster one on every
// device.
template <typename T> T mul24(T x, T y) { return T(bits_of(x) * bits_of(y)); }
template <typename T> T mad24(T x, T y, T z) { return T(bits_of(x) * bits_of(y) + bits_of(z)); }

template <typename T> int clz(T x) {
  if (x == 0) return width<T>;
  return sizeof(T) == 8 ? __builtin_clzll(bits_of(x)) : __builtin_clz(unsigned(bits_of(x))) - (32 - width<T>);
}
template <typename T> int ctz(T x) {
  if (x == 0) return width<T>;
  return sizeof(T) == 8 ? __builtin_ctzll(bits_of(x)) : __builtin_ctz(unsigned(bits_of(x)));
}
template <typename T> int popcount(T x) {
  return sizeof(T) == 8 ? __builtin_popcountll(bits_of(x)) : __builtin_popcount(unsigned(bits_of(x)));
}
template <typename T> T rotate(T x, T count) {
  constexpr unsigned mask = width<T> - 1;
  return T((bits_of(x) << (bits_of(count) & mask)) | (bits_of(x) >> (-bits_of(count) & mask)));
}
template <typename High, typename Low> doubled_t<High> upsample(High high, Low low) {
  return doubled_t<High>((wrapping_t<doubled_t<High>>(high) << width<High>) | low);
}

template <typename T> T bitselect(T x, T y, T mask) {
  return __builtin_bit_cast(T, bits_t<T>((bits_of(x) & ~bits_of(mask)) | (bits_of(y) & bits_of(mask))));
}
// How an element of a mask says "true": by its highest bit, unless it is a bool.
template <typename T> bool is_set(T flag) {
  if constexpr (std::is_same_v<T, bool>)
    return flag;
  else
    return (bits_of(flag) >> (width<T> - 1)) != 0;
}

} // namespace sycl::detail::maths
