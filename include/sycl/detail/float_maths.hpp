// The floating-point built-in functions that <cmath> lacks, for one element. T is float or double unless a
// function says otherwise.
#pragma once

#include <sycl/detail/bfloat16_conversion.hpp>
#include <sycl/detail/rounding.hpp>
#include <sycl/half.hpp>

#include <cmath>
#include <limits>
#include <type_traits>

namespace sycl::detail::maths {

template <typename T> inline constexpr T pi = static_cast<T>(3.14159265358979323846);

// The period is removed exactly, and the rest is folded to where the function is well conditioned.
inline double portable_sinpi(double x) {
  const double reduced = std::remainder(x, 2.0);
  const double size = std::fabs(reduced);
  const double folded = size > 0.5 ? 1 - size : size;
  const double result = folded > 0.25 ? std::cos(pi<double> * (0.5 - folded)) : std::sin(pi<double> * folded);
  return std::copysign(result, folded == 0 ? x : reduced);
}
inline double portable_cospi(double x) {
  const double size = std::fabs(std::remainder(x, 2.0));
  return size < 0.25 ? std::cos(pi<double> * size) : std::sin(pi<double> * (0.5 - size));
}
// The C library's result can be 4 ULP out, and 2 are allowed; one Newton step mends it.
inline double portable_cbrt(double x) {
  const double root = std::cbrt(x);
  return std::isnormal(root) ? root - (root - x / (root * root)) / 3 : root;
}

} // namespace sycl::detail::maths

// On an NVIDIA GPU the compiler replaces each of these with the libdevice function or instruction of its
// name.
extern "C" {
inline double __sheaf_math_sinpi(double x) { return sycl::detail::maths::portable_sinpi(x); }
inline float __sheaf_math_sinpif(float x) {
  return static_cast<float>(sycl::detail::maths::portable_sinpi(x));
}
inline double __sheaf_math_cospi(double x) { return sycl::detail::maths::portable_cospi(x); }
inline float __sheaf_math_cospif(float x) {
  return static_cast<float>(sycl::detail::maths::portable_cospi(x));
}
inline double __sheaf_math_cbrt(double x) { return sycl::detail::maths::portable_cbrt(x); }
inline float __sheaf_math_cbrtf(float x) { return std::cbrt(x); }
inline double __sheaf_math_rsqrt(double x) { return 1 / std::sqrt(x); }
inline float __sheaf_math_rsqrtf(float x) { return 1 / std::sqrt(x); }
inline double __sheaf_math_exp10(double x) { return __builtin_exp10(x); }
inline float __sheaf_math_exp10f(float x) { return __builtin_exp10f(x); }
inline void __sheaf_math_sincos(double x, double* sine, double* cosine) {
  *sine = std::sin(x);
  *cosine = std::cos(x);
}
inline void __sheaf_math_sincosf(float x, float* sine, float* cosine) {
  *sine = std::sin(x);
  *cosine = std::cos(x);
}
inline float __sheaf_math_fast_sinf(float x) { return std::sin(x); }
inline float __sheaf_math_fast_cosf(float x) { return std::cos(x); }
inline float __sheaf_math_fast_tanf(float x) { return std::tan(x); }
inline float __sheaf_math_fast_expf(float x) { return std::exp(x); }
inline float __sheaf_math_fast_exp10f(float x) { return __builtin_exp10f(x); }
inline float __sheaf_math_fast_logf(float x) { return std::log(x); }
inline float __sheaf_math_fast_log2f(float x) { return std::log2(x); }
inline float __sheaf_math_fast_log10f(float x) { return std::log10(x); }
inline float __sheaf_math_fast_powf(float x, float y) { return std::pow(x, y); }
inline float __sheaf_math_fast_fdividef(float x, float y) { return x / y; }
inline float __sheaf_math_fast_sqrtf(float x) { return std::sqrt(x); }
}

namespace sycl::detail::maths {

template <typename T> inline constexpr T not_a_number = std::numeric_limits<T>::quiet_NaN();

inline float sinpi(float x) { return __sheaf_math_sinpif(x); }
inline double sinpi(double x) { return __sheaf_math_sinpi(x); }
inline float cospi(float x) { return __sheaf_math_cospif(x); }
inline double cospi(double x) { return __sheaf_math_cospi(x); }
inline float cbrt(float x) { return __sheaf_math_cbrtf(x); }
inline double cbrt(double x) { return __sheaf_math_cbrt(x); }
inline float rsqrt(float x) { return __sheaf_math_rsqrtf(x); }
inline double rsqrt(double x) { return __sheaf_math_rsqrt(x); }
inline float exp10(float x) { return __sheaf_math_exp10f(x); }
inline double exp10(double x) { return __sheaf_math_exp10(x); }

inline float divide(float x, float y) { return x / y; }
inline float recip(float x) { return 1 / x; }
inline float fast_recip(float x) { return __sheaf_math_fast_fdividef(1, x); }

template <typename T> T acospi(T x) { return std::acos(x) / pi<T>; }
template <typename T> T asinpi(T x) { return std::asin(x) / pi<T>; }
template <typename T> T atanpi(T x) { return std::atan(x) / pi<T>; }
template <typename T> T atan2pi(T y, T x) { return std::atan2(y, x) / pi<T>; }
// Adding zero makes a zero cosine positive, which gives each pole its sign.
template <typename T> T tanpi(T x) { return maths::sinpi(x) / (maths::cospi(x) + 0); }

template <typename T> T maxmag(T x, T y) {
  if (std::fabs(x) > std::fabs(y)) return x;
  return std::fabs(y) > std::fabs(x) ? y : std::fmax(x, y);
}
template <typename T> T minmag(T x, T y) {
  if (std::fabs(x) < std::fabs(y)) return x;
  return std::fabs(y) < std::fabs(x) ? y : std::fmin(x, y);
}

template <typename T> T powr(T x, T y) {
  const bool indeterminate = (y == 0 && (x == 0 || std::isinf(x))) || (x == 1 && std::isinf(y));
  return x < 0 || indeterminate || std::isunordered(x, y) ? not_a_number<T> : std::pow(std::fabs(x), y);
}
template <typename T> T pown(T x, int n) {
  constexpr int exact_in_float = 1 << std::numeric_limits<float>::digits;
  if (n >= -exact_in_float && n <= exact_in_float) return std::pow(x, static_cast<T>(n));
  return static_cast<T>(std::pow(static_cast<double>(x), static_cast<double>(n)));
}
template <typename T> T rootn(T x, int n) {
  const bool odd = n % 2 != 0;
  if (n == 0 || (x < 0 && !odd)) return not_a_number<T>;
  const T degree = static_cast<T>(n);
  const T exponent = 1 / degree;
  T root = std::pow(std::fabs(x), exponent);
  // The rounding error of the exponent is magnified by the logarithm, so it is taken back out.
  if (std::isnormal(root))
    root += root * (std::fma(-exponent, degree, T(1)) * exponent * std::log(std::fabs(x)));
  return odd ? std::copysign(root, x) : root;
}

template <typename T> T degrees(T x) { return x * static_cast<T>(180 / pi<double>); }
template <typename T> T radians(T x) { return x * static_cast<T>(pi<double> / 180); }
template <typename T> T mix(T x, T y, T share) { return x + (y - x) * share; }
template <typename T> T step(T edge, T x) { return x < edge ? 0 : 1; }
template <typename T> T sign(T x) {
  if (std::isnan(x)) return 0;
  return x == 0 ? x : std::copysign(T(1), x);
}

template <typename T> bool isequal(T x, T y) { return x == y; }
template <typename T> bool isnotequal(T x, T y) { return x != y; }
template <typename T> bool isordered(T x, T y) { return !std::isunordered(x, y); }

// The rest depend on the format, so T may be half or bfloat16 too.

template <typename T> bool isnormal(T x) {
  const working_t<T> size = std::fabs(working_t<T>(x));
  return size >= std::numeric_limits<T>::min() && size <= std::numeric_limits<T>::max();
}
template <typename T> T nextafter(T x, T y) {
  if (std::isunordered(working_t<T>(x), working_t<T>(y))) return not_a_number<T>;
  return x == y ? y : detail::adjacent(x, y > x);
}
template <typename T> T smoothstep(T low, T high, T x) {
  using working = working_t<T>;
  const T share = std::fmin(std::fmax(working((x - low) / (high - low)), working(0)), working(1));
  return share * share * (3 - 2 * share);
}
template <typename T> T nan(bits_t<T> code) {
  return __builtin_bit_cast(T, bits_t<T>(__builtin_bit_cast(bits_t<T>, not_a_number<T>) | code));
}

// Also for a half_pair.
template <typename T> T fma(T x, T y, T z) {
  if constexpr (std::is_same_v<T, half>) {
    return maths::fma(__builtin_bit_cast(_Float16, x), __builtin_bit_cast(_Float16, y),
                      __builtin_bit_cast(_Float16, z));
  } else if constexpr (std::is_same_v<T, ext::oneapi::bfloat16>) {
    return __builtin_bit_cast(T, __sheaf_math_bfloat16_fma(__builtin_bit_cast(std::uint16_t, x),
                                                           __builtin_bit_cast(std::uint16_t, y),
                                                           __builtin_bit_cast(std::uint16_t, z)));
  } else if constexpr (is_floating_v<T>) {
    return std::fma(x, y, z);
  } else {
#if __has_builtin(__builtin_elementwise_fma)
    return __builtin_elementwise_fma(x, y, z);
#else
    if constexpr (std::is_same_v<T, half_pair>)
      return T{maths::fma(x[0], y[0], z[0]), maths::fma(x[1], y[1], z[1])};
    else
      return static_cast<T>(static_cast<double>(x) * static_cast<double>(y) + static_cast<double>(z));
#endif
  }
}
template <typename T> T mad(T x, T y, T z) { return x * y + z; }

// These have a second result, which they return through their first parameter.

template <typename T> T sincos(T& cosine, T x) {
  working_t<T> results[2];
  if constexpr (std::is_same_v<T, double>)
    __sheaf_math_sincos(x, &results[0], &results[1]);
  else
    __sheaf_math_sincosf(x, &results[0], &results[1]);
  cosine = results[1];
  return results[0];
}
template <typename T> T modf(T& whole, T x) {
  const working_t<T> value = x;
  whole = std::trunc(value);
  return std::copysign(std::isinf(value) ? 0 : value - std::trunc(value), value);
}
template <typename T> T fract(T& whole, T x) {
  const working_t<T> value = x;
  whole = std::floor(value);
  if (value == 0 || std::isnan(value)) return x;
  if (std::isinf(value)) return std::copysign(working_t<T>(0), value);
  return std::fmin(value - std::floor(value), working_t<T>(detail::adjacent(T(1), false)));
}
template <typename T> T frexp(int& exponent, T x) { return std::frexp(working_t<T>(x), &exponent); }
template <typename T> T lgamma_r(int& sign, T x) {
  const working_t<T> value = x;
  if (value <= 0 && value == std::floor(value))
    sign = 0;
  else
    sign = value < 0 && std::floor(value) != 2 * std::floor(std::floor(value) / 2) ? -1 : 1;
  return std::lgamma(value);
}
// Seven bits of the quotient are required, and the C library and libdevice give three.
template <typename T> T remquo(int& quotient, T x, T y) {
  const working_t<T> dividend = std::fabs(working_t<T>(x));
  const working_t<T> divisor = std::fabs(working_t<T>(y));
  const working_t<T> rest = std::remainder(dividend, divisor);
  const working_t<T> times = std::rint(std::fmod(dividend, 128 * divisor) / divisor - rest / divisor);
  const int low_bits = std::isnan(rest) ? 0 : static_cast<int>(times) % 128;
  const bool negative = std::signbit(working_t<T>(x));
  quotient = negative == std::signbit(working_t<T>(y)) ? low_bits : -low_bits;
  return negative ? -rest : rest;
}

} // namespace sycl::detail::maths
