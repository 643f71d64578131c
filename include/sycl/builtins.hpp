// The table of built-in functions: maths, native, half precision, integer, common and relational.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/builtin_arguments.hpp>
#include <sycl/detail/float_maths.hpp>
#include <sycl/detail/integer_maths.hpp>
#include <sycl/geometric.hpp>
#include <sycl/half.hpp>

#include <cmath>
#include <cstdint>
#include <type_traits>

// The parts of a declaration with 1, 2 or 3 parameters.
#define SHEAF_TEMPLATE_1 template <typename X, int... None>
#define SHEAF_TEMPLATE_2 template <typename X, typename Y, int... None>
#define SHEAF_TEMPLATE_3 template <typename X, typename Y, typename Z, int... None>
#define SHEAF_LAST detail::last_resort<None>...
#define SHEAF_PARAMETERS_1(...) __VA_ARGS__ x
#define SHEAF_PARAMETERS_2(...) __VA_ARGS__ x, __VA_ARGS__ y
#define SHEAF_PARAMETERS_3(...) __VA_ARGS__ x, __VA_ARGS__ y, __VA_ARGS__ z
#define SHEAF_LIST_1(first, second, third) first
#define SHEAF_LIST_2(first, second, third) first, second
#define SHEAF_LIST_3(first, second, third) first, second, third
#define SHEAF_AS_HALF(parameter) static_cast<const half&>(parameter)

// An overload for one scalar type. It is a template only so that it loses, instead of being ambiguous,
// where `using namespace sycl` puts it beside the same function of <cmath>. Naming the working type
// as a parameter puts off the analysis of the body until it is used.
#define SHEAF_SCALAR(arity, Result, name, T, Working, function)                                              \
  template <int = 0, typename W = Working> Result name(SHEAF_PARAMETERS_##arity(T)) {                        \
    return function(SHEAF_LIST_##arity(W(x), W(y), W(z)));                                                   \
  }
#define SHEAF_HALF(arity, Result, name, Working, function)                                                   \
  template <int = 0, typename W = Working> Result name(SHEAF_PARAMETERS_##arity(detail::like_half)) {        \
    return function(SHEAF_LIST_##arity(W(SHEAF_AS_HALF(x)), W(SHEAF_AS_HALF(y)), W(SHEAF_AS_HALF(z))));      \
  }
// The overload that applies a function object to each element of the arguments that `kind` admits.
#define SHEAF_ELEMENTS(arity, kind, name, function)                                                          \
  SHEAF_TEMPLATE_##arity typename detail::kind<SHEAF_LIST_##arity(X, Y, Z)>::type name(                      \
      SHEAF_LIST_##arity(X x, Y y, Z z), SHEAF_LAST) {                                                       \
    return detail::map<typename detail::shape<X>::type>(function, SHEAF_LIST_##arity(x, y, z));              \
  }
// Function objects that pass elements as they are, or with half and bfloat16 widened to float. The
// unused capture spares the compiler their conversions to function pointers.
#define SHEAF_PLAIN(function) [&](auto... e) { return function(e...); }
#define SHEAF_WIDENED(function)                                                                              \
  [&](auto... e) { return function(typename detail::working_type<decltype(e)>::type(e)...); }

#define SHEAF_MATH(arity, name, function)                                                                    \
  SHEAF_SCALAR(arity, float, name, float, float, function)                                                   \
  SHEAF_SCALAR(arity, double, name, double, double, function)                                                \
  SHEAF_HALF(arity, half, name, float, function)                                                             \
  SHEAF_ELEMENTS(arity, other_reals, name, SHEAF_WIDENED(function))
#define SHEAF_UNWIDENED_SCALARS(arity, name)                                                                 \
  SHEAF_SCALAR(arity, float, name, float, float, detail::maths::name)                                        \
  SHEAF_SCALAR(arity, double, name, double, double, detail::maths::name)                                     \
  SHEAF_HALF(arity, half, name, half, detail::maths::name)
#define SHEAF_MULTIPLY_ADD(name)                                                                             \
  SHEAF_UNWIDENED_SCALARS(3, name)                                                                           \
  SHEAF_TEMPLATE_3 detail::other_reals_t<X, Y, Z> name(X x, Y y, Z z, SHEAF_LAST) {                          \
    const auto function = SHEAF_PLAIN(detail::maths::name);                                                  \
    if constexpr (detail::is_half_pairs_v<X>)                                                                \
      return detail::map_half_pairs<detail::value_t<X>>(function, x, y, z);                                  \
    else                                                                                                     \
      return detail::map<detail::value_t<X>>(function, x, y, z);                                             \
  }
#define SHEAF_WITH_INTEGER(name, function)                                                                   \
  template <int = 0> float name(float x, int n) { return function(x, n); }                                   \
  template <int = 0> double name(double x, int n) { return function(x, n); }                                 \
  template <int = 0> half name(detail::like_half x, int n) { return function(float(SHEAF_AS_HALF(x)), n); }  \
  SHEAF_TEMPLATE_2 detail::beside_t<detail::other_reals_t<X>, Y, int> name(X x, Y n, SHEAF_LAST) {           \
    return detail::map<detail::value_t<X>>(SHEAF_WIDENED(function), x, n);                                   \
  }
#define SHEAF_TWO_RESULTS_SCALAR(arity, name, T, Parameter, argument, second)                                \
  template <typename Pointer>                                                                                \
  detail::writing_t<T, Pointer, second(T)> name(SHEAF_PARAMETERS_##arity(Parameter), Pointer out) {          \
    return detail::maths::name(*out, SHEAF_LIST_##arity(argument(x), argument(y), ));                        \
  }
#define SHEAF_TWO_RESULTS(arity, name, second)                                                               \
  SHEAF_TWO_RESULTS_SCALAR(arity, name, float, float, float, second)                                         \
  SHEAF_TWO_RESULTS_SCALAR(arity, name, double, double, double, second)                                      \
  SHEAF_TWO_RESULTS_SCALAR(arity, name, half, detail::like_half, SHEAF_AS_HALF, second)                      \
  template <SHEAF_LIST_##arity(typename X, typename Y, ), typename Pointer, int... None>                     \
  detail::writing_t<detail::other_reals_t<SHEAF_LIST_##arity(X, Y, )>, Pointer, second(X)> name(             \
      SHEAF_LIST_##arity(X x, Y y, ), Pointer out, SHEAF_LAST) {                                             \
    return detail::map_two_results<detail::value_t<X>>(                                                      \
        [](auto& result, auto... e) { return detail::maths::name(result, e...); }, *out,                     \
        SHEAF_LIST_##arity(x, y, ));                                                                         \
  }
#define SHEAF_ALIKE(T) detail::element_t<T>
#define SHEAF_INT(T) int

#define SHEAF_FLOAT_ONLY(arity, name, function)                                                              \
  SHEAF_SCALAR(arity, float, name, float, float, function)                                                   \
  SHEAF_ELEMENTS(arity, float_elements, name, SHEAF_PLAIN(function))
#define SHEAF_INTEGER(arity, name) SHEAF_ELEMENTS(arity, integers, name, SHEAF_PLAIN(detail::maths::name))
#define SHEAF_COMMON(arity, name) SHEAF_ELEMENTS(arity, reals, name, SHEAF_WIDENED(detail::maths::name))
// The last two overloads are more specialized than the function of <algorithm> with the same name.
#define SHEAF_ORDERING(arity, name)                                                                          \
  SHEAF_ELEMENTS(arity, numbers, name, SHEAF_PLAIN(detail::maths::name))                                     \
  SHEAF_ORDERING_OF(arity, name, vec, int)                                                                   \
  SHEAF_ORDERING_OF(arity, name, marray, std::size_t)
#define SHEAF_ORDERING_OF(arity, name, container, Size)                                                      \
  template <typename T, Size N> container<T, N> name(SHEAF_PARAMETERS_##arity(container<T, N>)) {            \
    return detail::map<container<T, N>>(SHEAF_PLAIN(detail::maths::name), SHEAF_LIST_##arity(x, y, z));      \
  }
#define SHEAF_TEST_IN(arity, name, function, WorkingHalf, caller)                                            \
  SHEAF_SCALAR(arity, bool, name, float, float, function)                                                    \
  SHEAF_SCALAR(arity, bool, name, double, double, function)                                                  \
  SHEAF_HALF(arity, bool, name, WorkingHalf, function)                                                       \
  SHEAF_TEMPLATE_##arity detail::mask_t<detail::other_reals_t<SHEAF_LIST_##arity(X, Y, )>> name(             \
      SHEAF_LIST_##arity(X x, Y y, ), SHEAF_LAST) {                                                          \
    return detail::map_test<X>(caller(function), SHEAF_LIST_##arity(x, y, ));                                \
  }
#define SHEAF_TEST(arity, name, function) SHEAF_TEST_IN(arity, name, function, float, SHEAF_WIDENED)

namespace sycl {

// Maths.
SHEAF_MATH(1, acos, std::acos)
SHEAF_MATH(1, acosh, std::acosh)
SHEAF_MATH(1, asin, std::asin)
SHEAF_MATH(1, asinh, std::asinh)
SHEAF_MATH(1, atan, std::atan)
SHEAF_MATH(1, atanh, std::atanh)
SHEAF_MATH(1, ceil, std::ceil)
SHEAF_MATH(1, cos, std::cos)
SHEAF_MATH(1, cosh, std::cosh)
SHEAF_MATH(1, erf, std::erf)
SHEAF_MATH(1, erfc, std::erfc)
SHEAF_MATH(1, exp, std::exp)
SHEAF_MATH(1, exp2, std::exp2)
SHEAF_MATH(1, expm1, std::expm1)
SHEAF_MATH(1, fabs, std::fabs)
SHEAF_MATH(1, floor, std::floor)
SHEAF_MATH(1, lgamma, std::lgamma)
SHEAF_MATH(1, log, std::log)
SHEAF_MATH(1, log10, std::log10)
SHEAF_MATH(1, log1p, std::log1p)
SHEAF_MATH(1, log2, std::log2)
SHEAF_MATH(1, logb, std::logb)
SHEAF_MATH(1, rint, std::rint)
SHEAF_MATH(1, round, std::round)
SHEAF_MATH(1, sin, std::sin)
SHEAF_MATH(1, sinh, std::sinh)
SHEAF_MATH(1, sqrt, std::sqrt)
SHEAF_MATH(1, tan, std::tan)
SHEAF_MATH(1, tanh, std::tanh)
SHEAF_MATH(1, tgamma, std::tgamma)
SHEAF_MATH(1, trunc, std::trunc)
SHEAF_MATH(2, atan2, std::atan2)
SHEAF_MATH(2, copysign, std::copysign)
SHEAF_MATH(2, fdim, std::fdim)
SHEAF_MATH(2, fmax, std::fmax)
SHEAF_MATH(2, fmin, std::fmin)
SHEAF_MATH(2, fmod, std::fmod)
SHEAF_MATH(2, hypot, std::hypot)
SHEAF_MATH(2, pow, std::pow)
SHEAF_MATH(2, remainder, std::remainder)
SHEAF_MATH(1, acospi, detail::maths::acospi)
SHEAF_MATH(1, asinpi, detail::maths::asinpi)
SHEAF_MATH(1, atanpi, detail::maths::atanpi)
SHEAF_MATH(1, cbrt, detail::maths::cbrt)
SHEAF_MATH(1, cospi, detail::maths::cospi)
SHEAF_MATH(1, exp10, detail::maths::exp10)
SHEAF_MATH(1, rsqrt, detail::maths::rsqrt)
SHEAF_MATH(1, sinpi, detail::maths::sinpi)
SHEAF_MATH(1, tanpi, detail::maths::tanpi)
SHEAF_MATH(2, atan2pi, detail::maths::atan2pi)
SHEAF_MATH(2, maxmag, detail::maths::maxmag)
SHEAF_MATH(2, minmag, detail::maths::minmag)
SHEAF_MATH(2, powr, detail::maths::powr)
SHEAF_UNWIDENED_SCALARS(2, nextafter)
SHEAF_ELEMENTS(2, other_reals, nextafter, SHEAF_PLAIN(detail::maths::nextafter))
SHEAF_MULTIPLY_ADD(fma)
SHEAF_MULTIPLY_ADD(mad)
SHEAF_WITH_INTEGER(ldexp, std::ldexp)
SHEAF_WITH_INTEGER(pown, detail::maths::pown)
SHEAF_WITH_INTEGER(rootn, detail::maths::rootn)
SHEAF_TWO_RESULTS(1, fract, SHEAF_ALIKE)
SHEAF_TWO_RESULTS(1, modf, SHEAF_ALIKE)
SHEAF_TWO_RESULTS(1, sincos, SHEAF_ALIKE)
SHEAF_TWO_RESULTS(1, frexp, SHEAF_INT)
SHEAF_TWO_RESULTS(1, lgamma_r, SHEAF_INT)
SHEAF_TWO_RESULTS(2, remquo, SHEAF_INT)

SHEAF_SCALAR(1, int, ilogb, float, float, std::ilogb)
SHEAF_SCALAR(1, int, ilogb, double, double, std::ilogb)
SHEAF_HALF(1, int, ilogb, float, std::ilogb)
SHEAF_TEMPLATE_1 detail::reshaped_t<detail::other_reals_t<X>, int> ilogb(X x, SHEAF_LAST) {
  return detail::map<detail::reshaped_t<X, int>>(SHEAF_WIDENED(std::ilogb), x);
}

SHEAF_SCALAR(1, half, nan, std::uint16_t, std::uint16_t, detail::maths::nan<half>)
SHEAF_SCALAR(1, float, nan, std::uint32_t, std::uint32_t, detail::maths::nan<float>)
SHEAF_SCALAR(1, double, nan, unsigned long, std::uint64_t, detail::maths::nan<double>)
SHEAF_SCALAR(1, double, nan, unsigned long long, std::uint64_t, detail::maths::nan<double>)
template <typename X, typename = detail::with_elements_t<detail::integers_t<X>>> auto nan(X codes) {
  using result = detail::reshaped_t<X, decltype(sycl::nan(codes[0]))>;
  return detail::map<result>([](auto code) { return sycl::nan(code); }, codes);
}

namespace native {
SHEAF_FLOAT_ONLY(1, cos, __sheaf_math_fast_cosf)
SHEAF_FLOAT_ONLY(1, exp, __sheaf_math_fast_expf)
SHEAF_FLOAT_ONLY(1, exp10, __sheaf_math_fast_exp10f)
SHEAF_FLOAT_ONLY(1, log, __sheaf_math_fast_logf)
SHEAF_FLOAT_ONLY(1, log10, __sheaf_math_fast_log10f)
SHEAF_FLOAT_ONLY(1, log2, __sheaf_math_fast_log2f)
SHEAF_FLOAT_ONLY(1, rsqrt, __sheaf_math_rsqrtf)
SHEAF_FLOAT_ONLY(1, sin, __sheaf_math_fast_sinf)
SHEAF_FLOAT_ONLY(1, sqrt, __sheaf_math_fast_sqrtf)
SHEAF_FLOAT_ONLY(1, tan, __sheaf_math_fast_tanf)
SHEAF_FLOAT_ONLY(1, exp2, std::exp2)
SHEAF_FLOAT_ONLY(1, recip, detail::maths::fast_recip)
SHEAF_FLOAT_ONLY(2, divide, __sheaf_math_fast_fdividef)
SHEAF_FLOAT_ONLY(2, powr, __sheaf_math_fast_powf)
} // namespace native

// The native functions serve only where they keep within 8192 ULP over the whole range.
namespace half_precision {
using native::exp, native::exp10, native::exp2, native::rsqrt, native::sqrt;
SHEAF_FLOAT_ONLY(1, cos, std::cos)
SHEAF_FLOAT_ONLY(1, log, std::log)
SHEAF_FLOAT_ONLY(1, log10, std::log10)
SHEAF_FLOAT_ONLY(1, log2, std::log2)
SHEAF_FLOAT_ONLY(1, sin, std::sin)
SHEAF_FLOAT_ONLY(1, tan, std::tan)
SHEAF_FLOAT_ONLY(1, recip, detail::maths::recip)
SHEAF_FLOAT_ONLY(2, divide, detail::maths::divide)
SHEAF_FLOAT_ONLY(2, powr, detail::maths::powr)
} // namespace half_precision

// Integer. abs also takes floating-point values, lest they fall to the abs(int) of <cstdlib>.
SHEAF_ELEMENTS(1, numbers, abs, SHEAF_PLAIN(detail::maths::abs))
SHEAF_INTEGER(1, clz)
SHEAF_INTEGER(1, ctz)
SHEAF_INTEGER(1, popcount)
SHEAF_INTEGER(2, abs_diff)
SHEAF_INTEGER(2, add_sat)
SHEAF_INTEGER(2, hadd)
SHEAF_INTEGER(2, mul_hi)
SHEAF_INTEGER(2, rhadd)
SHEAF_INTEGER(2, rotate)
SHEAF_INTEGER(2, sub_sat)
SHEAF_INTEGER(3, mad_hi)
SHEAF_INTEGER(3, mad_sat)
SHEAF_ELEMENTS(2, integers32, mul24, SHEAF_PLAIN(detail::maths::mul24))
SHEAF_ELEMENTS(3, integers32, mad24, SHEAF_PLAIN(detail::maths::mad24))

template <typename X, typename Y, typename High = detail::element_t<detail::integers_t<X>>,
          typename = detail::beside_t<detail::alike_t<sizeof(High) < 8, X>, Y, std::make_unsigned_t<High>>>
auto upsample(X high, Y low) {
  using result = detail::reshaped_t<X, detail::maths::doubled_t<High>>;
  return detail::map<result>(SHEAF_PLAIN(detail::maths::upsample), high, low);
}

// Common.
SHEAF_ORDERING(2, max)
SHEAF_ORDERING(2, min)
SHEAF_ORDERING(3, clamp)
SHEAF_COMMON(1, degrees)
SHEAF_COMMON(1, radians)
SHEAF_COMMON(1, sign)
SHEAF_COMMON(2, step)
SHEAF_COMMON(3, mix)
SHEAF_ELEMENTS(3, reals, smoothstep, SHEAF_PLAIN(detail::maths::smoothstep))

// The forms in which a scalar stands for every element.
template <typename X> detail::with_elements_t<detail::reals_t<X>> fmax(X x, detail::element_t<X> y) {
  return sycl::fmax(x, detail::value_t<X>(y));
}
template <typename X> detail::with_elements_t<detail::reals_t<X>> fmin(X x, detail::element_t<X> y) {
  return sycl::fmin(x, detail::value_t<X>(y));
}
template <typename X> detail::with_elements_t<detail::reals_t<X>> ldexp(X x, int n) {
  return sycl::ldexp(x, detail::reshaped_t<X, int>(n));
}
template <typename X> detail::with_elements_t<detail::numbers_t<X>> max(X x, detail::element_t<X> y) {
  return sycl::max(x, detail::value_t<X>(y));
}
template <typename X> detail::with_elements_t<detail::numbers_t<X>> min(X x, detail::element_t<X> y) {
  return sycl::min(x, detail::value_t<X>(y));
}
template <typename X>
detail::with_elements_t<detail::numbers_t<X>> clamp(X x, detail::element_t<X> low,
                                                    detail::element_t<X> high) {
  return sycl::clamp(x, detail::value_t<X>(low), detail::value_t<X>(high));
}
template <typename X, typename Y>
detail::with_elements_t<detail::reals_t<X, Y>> mix(X x, Y y, detail::element_t<X> share) {
  return sycl::mix(x, y, detail::value_t<X>(share));
}
template <typename X> detail::with_elements_t<detail::reals_t<X>> step(detail::element_t<X> edge, X x) {
  return sycl::step(detail::value_t<X>(edge), x);
}
template <typename X>
detail::with_elements_t<detail::reals_t<X>> smoothstep(detail::element_t<X> low, detail::element_t<X> high,
                                                       X x) {
  return sycl::smoothstep(detail::value_t<X>(low), detail::value_t<X>(high), x);
}

// Relational.
SHEAF_TEST(1, isfinite, std::isfinite)
SHEAF_TEST(1, isinf, std::isinf)
SHEAF_TEST(1, isnan, std::isnan)
SHEAF_TEST(1, signbit, std::signbit)
SHEAF_TEST(2, isgreater, std::isgreater)
SHEAF_TEST(2, isgreaterequal, std::isgreaterequal)
SHEAF_TEST(2, isless, std::isless)
SHEAF_TEST(2, islessequal, std::islessequal)
SHEAF_TEST(2, islessgreater, std::islessgreater)
SHEAF_TEST(2, isunordered, std::isunordered)
SHEAF_TEST_IN(1, isnormal, detail::maths::isnormal, half, SHEAF_PLAIN)
SHEAF_TEST(2, isequal, detail::maths::isequal)
SHEAF_TEST(2, isnotequal, detail::maths::isnotequal)
SHEAF_TEST(2, isordered, detail::maths::isordered)
SHEAF_ELEMENTS(3, numbers, bitselect, SHEAF_PLAIN(detail::maths::bitselect))

template <typename X> detail::verdict_t<X> any(X mask) {
  bool found = false;
  detail::for_each_index<detail::shape<X>::size>(
      [&](std::size_t index) { found |= detail::maths::is_set(detail::element_at(mask, index)); });
  return found;
}
template <typename X> detail::verdict_t<X> all(X mask) {
  const auto is_clear = [](auto flag) { return !detail::maths::is_set(flag); };
  return !sycl::any(detail::map<detail::reshaped_t<X, bool>>(is_clear, mask));
}

SHEAF_TEMPLATE_1 std::enable_if_t<detail::is_number_v<X>, X> select(X x, X y, bool take_y, SHEAF_LAST) {
  return take_y ? y : x;
}
template <typename X, typename Y, typename Mask>
detail::beside_t<detail::with_elements_t<detail::numbers_t<X, Y>>, Mask,
                 detail::element_t<detail::flags_t<Mask>>>
select(X x, Y y, Mask mask) {
  const auto choose = [](auto a, auto b, auto flag) { return detail::maths::is_set(flag) ? b : a; };
  return detail::map<detail::value_t<X>>(choose, x, y, mask);
}

} // namespace sycl

#undef SHEAF_TEMPLATE_1
#undef SHEAF_TEMPLATE_2
#undef SHEAF_TEMPLATE_3
#undef SHEAF_LAST
#undef SHEAF_AS_HALF
#undef SHEAF_PARAMETERS_1
#undef SHEAF_PARAMETERS_2
#undef SHEAF_PARAMETERS_3
#undef SHEAF_LIST_1
#undef SHEAF_LIST_2
#undef SHEAF_LIST_3
#undef SHEAF_SCALAR
#undef SHEAF_HALF
#undef SHEAF_ELEMENTS
#undef SHEAF_PLAIN
#undef SHEAF_WIDENED
#undef SHEAF_MATH
#undef SHEAF_UNWIDENED_SCALARS
#undef SHEAF_MULTIPLY_ADD
#undef SHEAF_WITH_INTEGER
#undef SHEAF_TWO_RESULTS_SCALAR
#undef SHEAF_TWO_RESULTS
#undef SHEAF_ALIKE
#undef SHEAF_INT
#undef SHEAF_FLOAT_ONLY
#undef SHEAF_INTEGER
#undef SHEAF_COMMON
#undef SHEAF_ORDERING
#undef SHEAF_ORDERING_OF
#undef SHEAF_TEST_IN
#undef SHEAF_TEST

#include <sycl/detail/epilogue.hpp>
