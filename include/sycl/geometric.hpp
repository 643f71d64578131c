// The geometric built-in functions. They are evaluated in float at least.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/builtin_arguments.hpp>
#include <sycl/detail/float_maths.hpp>

#include <cmath>
#include <limits>

namespace sycl {
namespace detail {

template <typename P, typename... Rest> using points_t = alike_t<shape<P>::size <= 4, reals_t<P>, Rest...>;
template <typename P, typename... Rest>
using float_points_t = alike_t<std::is_same_v<element_t<P>, float>, points_t<P>, Rest...>;

template <typename P> auto widened(const P& point) {
  return detail::map<reshaped_t<P, working_t<element_t<P>>>>([](auto element) { return element; }, point);
}

template <typename P> element_t<P> sum_of_products(const P& p, const P& q) {
  element_t<P> sum = detail::element_at(p, 0) * detail::element_at(q, 0);
  detail::for_each_index<shape<P>::size - 1>(
      [&](std::size_t i) { sum += detail::element_at(p, i + 1) * detail::element_at(q, i + 1); });
  return sum;
}

// A power of two that keeps the sum of the squares from overflowing or losing digits; nearly always 1.
template <typename P, typename T = element_t<P>> T safe_scale(const P& point) {
  using limits = std::numeric_limits<T>;
  constexpr T large = static_cast<T>(sizeof(T) == 4 ? 0x1p100 : 0x1p600);
  const T squares = detail::sum_of_products(point, point);
  if (squares < limits::min() / limits::epsilon()) return large;
  return squares > limits::max() ? 1 / large : 1;
}

template <typename P> element_t<P> safe_length(const P& point) {
  const element_t<P> scale = detail::safe_scale(point);
  if (scale == 1) return std::sqrt(detail::sum_of_products(point, point));
  return std::sqrt(detail::sum_of_products<P>(point * scale, point * scale)) / scale;
}

} // namespace detail

template <typename P, typename Q, int... None>
detail::element_t<detail::points_t<P, Q>> dot(P p, Q q, detail::last_resort<None>...) {
  return detail::sum_of_products(detail::widened(p), detail::widened(q));
}

template <typename P, typename Q, int... None>
detail::alike_t<(detail::shape<P>::size >= 3), detail::points_t<P, Q>> cross(P p, Q q,
                                                                             detail::last_resort<None>...) {
  const auto a = detail::widened(p);
  const auto b = detail::widened(q);
  detail::value_t<P> product{};
  product[0] = a[1] * b[2] - a[2] * b[1];
  product[1] = a[2] * b[0] - a[0] * b[2];
  product[2] = a[0] * b[1] - a[1] * b[0];
  return product;
}

template <typename P, int... None>
detail::element_t<detail::points_t<P>> length(P p, detail::last_resort<None>...) {
  return detail::safe_length(detail::widened(p));
}
template <typename P, typename Q, int... None>
detail::element_t<detail::points_t<P, Q>> distance(P p, Q q, detail::last_resort<None>...) {
  return detail::safe_length(detail::widened(p) - detail::widened(q));
}
// These two are more specialized than std::distance, which `using namespace std` puts beside them.
template <typename T, int N>
detail::element_t<detail::points_t<vec<T, N>>> distance(vec<T, N> p, vec<T, N> q) {
  return sycl::distance<vec<T, N>, vec<T, N>>(p, q);
}
template <typename T, std::size_t N>
detail::element_t<detail::points_t<marray<T, N>>> distance(marray<T, N> p, marray<T, N> q) {
  return sycl::distance<marray<T, N>, marray<T, N>>(p, q);
}

template <typename P, int... None> detail::points_t<P> normalize(P p, detail::last_resort<None>...) {
  auto point = detail::widened(p);
  using wide = decltype(point);
  using element = detail::element_t<wide>;
  point *= detail::safe_scale(point);
  if (std::isinf(detail::sum_of_products(point, point))) // only the infinite elements give the direction
    point =
        detail::map<wide>([](element e) { return std::copysign(element(std::isinf(e) ? 1 : 0), e); }, point);
  const element squares = detail::sum_of_products(point, point);
  const element factor = squares == 0 ? 1 : detail::maths::rsqrt(squares);
  return detail::map<detail::value_t<P>>([factor](element e) { return e * factor; }, point);
}

template <typename P, int... None>
detail::element_t<detail::float_points_t<P>> fast_length(P p, detail::last_resort<None>...) {
  return __sheaf_math_fast_sqrtf(sycl::dot(p, p));
}
template <typename P, typename Q, int... None>
detail::element_t<detail::float_points_t<P, Q>> fast_distance(P p, Q q, detail::last_resort<None>...) {
  return sycl::fast_length(p - q);
}
template <typename P, int... None>
detail::float_points_t<P> fast_normalize(P p, detail::last_resort<None>...) {
  const float squares = sycl::dot(p, p);
  return p * (squares == 0 ? 1 : detail::maths::rsqrt(squares));
}

} // namespace sycl

#include <sycl/detail/epilogue.hpp>
