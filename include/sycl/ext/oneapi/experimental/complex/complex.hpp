// sycl_ext_oneapi_complex: complex numbers of half, float and double. The standard's do the work, in float
// for half, so infinities and NaNs behave as theirs do.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/marray.hpp>
#include <sycl/stream.hpp>

#include <complex>

// Programs define it themselves, to ask DPC++ for the extension.
#ifndef SYCL_EXT_ONEAPI_COMPLEX
#define SYCL_EXT_ONEAPI_COMPLEX 1
#endif

namespace sycl::ext::oneapi::experimental {

template <class T>
struct is_genfloat
    : std::bool_constant<std::is_same_v<T, half> || std::is_same_v<T, float> || std::is_same_v<T, double>> {};

template <class T> class complex {
  static_assert(is_genfloat<T>::value, "the parts of a complex number are half, float or double");
  using working = std::conditional_t<std::is_same_v<T, half>, float, T>;

public:
  using value_type = T;

  constexpr complex(T re = T(), T im = T()) : re_(re), im_(im) {}
  template <class X> constexpr complex(const complex<X>& other) : complex(T(other.real()), T(other.imag())) {}
  template <class X>
  constexpr complex(const std::complex<X>& other) : complex(T(other.real()), T(other.imag())) {}
  template <class X> constexpr operator std::complex<X>() const { return {X(re_), X(im_)}; }

  constexpr T real() const { return re_; }
  constexpr T imag() const { return im_; }
  constexpr void real(T value) { re_ = value; }
  constexpr void imag(T value) { im_ = value; }

  constexpr complex& operator=(T value) { return *this = complex(value); }

  friend constexpr complex operator+(const complex& z) { return z; }
  friend constexpr complex operator-(const complex& z) { return {-z.re_, -z.im_}; }

#define SHEAF_COMPLEX_OPERATOR(op)                                                                           \
  friend complex operator op(const complex& z, const complex& w) { return z.standard() op w.standard(); }    \
  friend complex operator op(const complex& z, T y) { return z.standard() op working(y); }                   \
  friend complex operator op(T x, const complex& w) { return working(x) op w.standard(); }                   \
  friend complex& operator op## = (complex & z, T y) { return z = z op y; }                                  \
  template <class X> friend complex& operator op## = (complex & z, const complex<X>& w) {                    \
    return z = z op complex(w);                                                                              \
  }
  SHEAF_COMPLEX_OPERATOR(+)
  SHEAF_COMPLEX_OPERATOR(-)
  SHEAF_COMPLEX_OPERATOR(*)
  SHEAF_COMPLEX_OPERATOR(/)
#undef SHEAF_COMPLEX_OPERATOR

  friend constexpr bool operator==(const complex& z, const complex& w) {
    return z.re_ == w.re_ && z.im_ == w.im_;
  }
  friend constexpr bool operator==(const complex& z, T y) { return z == complex(y); }
  friend constexpr bool operator==(T x, const complex& w) { return complex(x) == w; }
  friend constexpr bool operator!=(const complex& z, const complex& w) { return !(z == w); }
  friend constexpr bool operator!=(const complex& z, T y) { return !(z == y); }
  friend constexpr bool operator!=(T x, const complex& w) { return !(x == w); }

  template <class Char, class Traits>
  friend std::basic_istream<Char, Traits>& operator>>(std::basic_istream<Char, Traits>& in, complex& z) {
    if (std::complex<working> read; in >> read) z = read;
    return in;
  }
  template <class Char, class Traits>
  friend std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out,
                                                      const complex& z) {
    return out << z.standard();
  }
  friend const stream& operator<<(const stream& out, const complex& z) {
    return out << "(" << z.re_ << "," << z.im_ << ")";
  }

private:
  constexpr std::complex<working> standard() const { return {re_, im_}; }

  T re_, im_;
};

template <class T> struct is_gencomplex : std::false_type {};
template <class T> struct is_gencomplex<complex<T>> : is_genfloat<T> {};

} // namespace sycl::ext::oneapi::experimental

namespace sycl::detail::complex_numbers {

using ext::oneapi::experimental::complex;

// The type of a complex number's parts, or what a real number counts as.
template <class T, class = void> struct part {};
template <class T> struct part<T, std::enable_if_t<ext::oneapi::experimental::is_genfloat<T>::value>> {
  using type = T;
};
template <class T> struct part<T, std::enable_if_t<std::is_integral_v<T>>> {
  using type = double;
};
template <class T> using real_t = typename part<T>::type;

template <class T, class U>
using wider_t = std::conditional_t<(sizeof(real_t<T>) > sizeof(real_t<U>)), real_t<T>, real_t<U>>;

template <class T> constexpr auto standard(const complex<T>& z) {
  return std::complex<std::conditional_t<std::is_same_v<T, half>, float, T>>(z.real(), z.imag());
}

} // namespace sycl::detail::complex_numbers

namespace sycl::ext::oneapi::experimental {

#define SHEAF_COMPLEX_FUNCTION(Result, name)                                                                 \
  template <class T, std::enable_if_t<is_genfloat<T>::value, int> = 0>                                       \
  constexpr Result name(const complex<T>& z) {                                                               \
    return std::name(sycl::detail::complex_numbers::standard(z));                                            \
  }                                                                                                          \
  template <class T, std::size_t N> marray<Result, N> name(const marray<complex<T>, N>& all) {               \
    return sycl::detail::map<marray<Result, N>>([](const auto& z) { return experimental::name(z); }, all);   \
  }
// These also take a real number.
#define SHEAF_COMPLEX_VALUE(Result, name)                                                                    \
  SHEAF_COMPLEX_FUNCTION(Result, name)                                                                       \
  template <class Real, class T = sycl::detail::complex_numbers::real_t<Real>>                               \
  constexpr Result name(Real x) {                                                                            \
    return experimental::name(complex<T>(static_cast<T>(x)));                                                \
  }
SHEAF_COMPLEX_VALUE(T, real)
SHEAF_COMPLEX_VALUE(T, imag)
SHEAF_COMPLEX_VALUE(T, arg)
SHEAF_COMPLEX_VALUE(T, norm)
SHEAF_COMPLEX_VALUE(complex<T>, conj)
SHEAF_COMPLEX_VALUE(complex<T>, proj)
SHEAF_COMPLEX_FUNCTION(T, abs)
SHEAF_COMPLEX_FUNCTION(complex<T>, acos)
SHEAF_COMPLEX_FUNCTION(complex<T>, acosh)
SHEAF_COMPLEX_FUNCTION(complex<T>, asin)
SHEAF_COMPLEX_FUNCTION(complex<T>, asinh)
SHEAF_COMPLEX_FUNCTION(complex<T>, atan)
SHEAF_COMPLEX_FUNCTION(complex<T>, atanh)
SHEAF_COMPLEX_FUNCTION(complex<T>, cos)
SHEAF_COMPLEX_FUNCTION(complex<T>, cosh)
SHEAF_COMPLEX_FUNCTION(complex<T>, exp)
SHEAF_COMPLEX_FUNCTION(complex<T>, log)
SHEAF_COMPLEX_FUNCTION(complex<T>, log10)
SHEAF_COMPLEX_FUNCTION(complex<T>, sin)
SHEAF_COMPLEX_FUNCTION(complex<T>, sinh)
SHEAF_COMPLEX_FUNCTION(complex<T>, sqrt)
SHEAF_COMPLEX_FUNCTION(complex<T>, tan)
SHEAF_COMPLEX_FUNCTION(complex<T>, tanh)
#undef SHEAF_COMPLEX_FUNCTION
#undef SHEAF_COMPLEX_VALUE

template <class T, std::enable_if_t<is_genfloat<T>::value, int> = 0>
complex<T> polar(const T& rho, const T& theta = T()) {
  const auto both = sycl::detail::complex_numbers::standard(complex<T>(rho, theta));
  return std::polar(both.real(), both.imag());
}

template <class T, class U> auto pow(const complex<T>& base, const complex<U>& exponent) {
  using sycl::detail::complex_numbers::standard;
  using result = complex<sycl::detail::complex_numbers::wider_t<T, U>>;
  return result(std::pow(standard(result(base)), standard(result(exponent))));
}
template <class T, class U, class Real = sycl::detail::complex_numbers::real_t<U>>
auto pow(const complex<T>& base, const U& exponent) {
  return experimental::pow(base, complex<Real>(static_cast<Real>(exponent)));
}
template <class T, class U, class Real = sycl::detail::complex_numbers::real_t<T>>
auto pow(const T& base, const complex<U>& exponent) {
  return experimental::pow(complex<Real>(static_cast<Real>(base)), exponent);
}

// One argument or both are marrays; a single number stands for every element.
#define SHEAF_COMPLEX_PAIRS(name, admits)                                                                    \
  template <class X, class Y, class Shape = std::conditional_t<sycl::detail::is_marray_v<X>, X, Y>,          \
            std::enable_if_t<sycl::detail::is_marray_v<Shape> && (admits), int> = 0>                         \
  auto name(const X& x, const Y& y) {                                                                        \
    static_assert(!sycl::detail::is_marray_v<Y> || sycl::detail::shape<Y>::size == Shape::size(),            \
                  "the two marrays differ in size");                                                         \
    const auto each = [](const auto& a, const auto& b) { return experimental::name(a, b); };                 \
    using result = decltype(each(sycl::detail::element_at(x, 0), sycl::detail::element_at(y, 0)));           \
    return sycl::detail::map<marray<result, Shape::size()>>(each, x, y);                                     \
  }
SHEAF_COMPLEX_PAIRS(pow, is_gencomplex<sycl::detail::element_t<X>>::value ||
                             is_gencomplex<sycl::detail::element_t<Y>>::value)
SHEAF_COMPLEX_PAIRS(polar, sycl::detail::is_marray_v<X> != sycl::detail::is_marray_v<Y>)
#undef SHEAF_COMPLEX_PAIRS

template <class T, std::size_t N>
marray<complex<T>, N> polar(const marray<T, N>& rho, const marray<T, N>& theta = {}) {
  return sycl::detail::map<marray<complex<T>, N>>([](T a, T b) { return experimental::polar(a, b); }, rho,
                                                  theta);
}

} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/epilogue.hpp>
