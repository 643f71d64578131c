// The function objects of group algorithms and reductions, and their identities.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/value_traits.hpp>
#include <sycl/half.hpp>

#include <functional>
#include <limits>
#include <type_traits>

namespace sycl {

// The standard ones themselves, so that either spelling works and both namespaces can be open at once.
using std::bit_and;
using std::bit_or;
using std::bit_xor;
using std::multiplies;
using std::plus;

template <class T = void> struct logical_and {
  constexpr T operator()(const T& x, const T& y) const { return x && y; }
};
template <> struct logical_and<void> : std::logical_and<void> {};

template <class T = void> struct logical_or {
  constexpr T operator()(const T& x, const T& y) const { return x || y; }
};
template <> struct logical_or<void> : std::logical_or<void> {};

namespace detail {

// Picks `y` where it is strictly on the wanted side of `x`, element by element.
template <bool Smaller, class T> constexpr T extreme(T x, const T& y) {
  if constexpr (has_elements_v<T>) {
    for (std::size_t i = 0; i < shape<T>::size; ++i) x[i] = extreme<Smaller>(x[i], y[i]);
    return x;
  } else {
    return (Smaller ? y < x : x < y) ? y : x;
  }
}

} // namespace detail

template <class T = void> struct minimum {
  constexpr T operator()(const T& x, const T& y) const { return detail::extreme<true>(x, y); }
};
template <> struct minimum<void> {
  using is_transparent = void;
  template <class T, class U> constexpr std::common_type_t<T, U> operator()(const T& x, const U& y) const {
    return detail::extreme<true, std::common_type_t<T, U>>(x, y);
  }
};

template <class T = void> struct maximum {
  constexpr T operator()(const T& x, const T& y) const { return detail::extreme<false>(x, y); }
};
template <> struct maximum<void> {
  using is_transparent = void;
  template <class T, class U> constexpr std::common_type_t<T, U> operator()(const T& x, const U& y) const {
    return detail::extreme<false, std::common_type_t<T, U>>(x, y);
  }
};

namespace detail {

enum class operation { other, add, multiply, bit_and, bit_or, bit_xor, all, any, min, max };

template <template <class> class Family, class Op, class T>
inline constexpr bool is_operator =
    std::is_same_v<Op, Family<void>> || std::is_same_v<Op, Family<T>> || std::is_same_v<Op, Family<const T>>;

template <class BinaryOperation, class Value> constexpr operation operation_of() noexcept {
  using op = std::remove_cv_t<BinaryOperation>;
  using type = std::remove_cv_t<Value>;
  if (is_operator<plus, op, type>) return operation::add;
  if (is_operator<multiplies, op, type>) return operation::multiply;
  if (is_operator<bit_and, op, type>) return operation::bit_and;
  if (is_operator<bit_or, op, type>) return operation::bit_or;
  if (is_operator<bit_xor, op, type>) return operation::bit_xor;
  if (is_operator<logical_and, op, type> || is_operator<std::logical_and, op, type>) return operation::all;
  if (is_operator<logical_or, op, type> || is_operator<std::logical_or, op, type>) return operation::any;
  if (is_operator<minimum, op, type>) return operation::min;
  return is_operator<maximum, op, type> ? operation::max : operation::other;
}

// Recognised by its members, which spares every program <complex>.
template <class T, class = void> inline constexpr bool is_complex = false;
template <class T>
inline constexpr bool is_complex<T, std::void_t<typename T::value_type, decltype(std::declval<T>().imag())>> =
    is_floating_v<typename T::value_type>;

template <class T> constexpr bool has_identity(operation kind) noexcept {
  using element = element_t<T>;
  switch (kind) {
  case operation::add:
  case operation::multiply: return is_number_v<element> || is_complex<element>;
  case operation::min:
  case operation::max: return is_number_v<element>;
  case operation::bit_and:
  case operation::bit_or:
  case operation::bit_xor: return std::is_integral_v<element>;
  case operation::all:
  case operation::any: return std::is_same_v<T, bool>;
  default: return false;
  }
}

template <class T, operation Kind> constexpr T identity_of() noexcept {
  using limits = std::numeric_limits<T>;
  // -ffast-math makes any use of an infinity undefined.
  constexpr bool is_unbounded = is_floating_v<T> && __FINITE_MATH_ONLY__ == 0;
  if constexpr (has_elements_v<T>)
    return T(identity_of<element_t<T>, Kind>());
  else if constexpr (Kind == operation::multiply || Kind == operation::all)
    return T(1);
  else if constexpr (Kind == operation::bit_and)
    return static_cast<T>(-1);
  else if constexpr (Kind == operation::min)
    return is_unbounded ? limits::infinity() : limits::max();
  else if constexpr (Kind == operation::max && is_unbounded)
    return -limits::infinity();
  else if constexpr (Kind == operation::max)
    return limits::lowest();
  else
    return T(0);
}

template <class T, operation Kind, bool = has_identity<T>(Kind)> struct identity_member {};
template <class T, operation Kind> struct identity_member<T, Kind, true> {
  static constexpr T value = identity_of<T, Kind>();
};

} // namespace detail

template <class BinaryOperation, class AccumulatorT>
struct has_known_identity : std::bool_constant<detail::has_identity<std::remove_cv_t<AccumulatorT>>(
                                detail::operation_of<BinaryOperation, AccumulatorT>())> {};
template <class BinaryOperation, class AccumulatorT>
inline constexpr bool has_known_identity_v = has_known_identity<BinaryOperation, AccumulatorT>::value;

template <class BinaryOperation, class AccumulatorT>
struct known_identity : detail::identity_member<std::remove_cv_t<AccumulatorT>,
                                                detail::operation_of<BinaryOperation, AccumulatorT>()> {};
template <class BinaryOperation, class AccumulatorT>
inline constexpr AccumulatorT known_identity_v = known_identity<BinaryOperation, AccumulatorT>::value;

} // namespace sycl

#include <sycl/detail/epilogue.hpp>
