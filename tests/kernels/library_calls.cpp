// The standard library inside kernels. Built unoptimised, optimised and with -ffast-math, as each makes the
// compiler call different helper functions.
#include "kernels/evaluate.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstring>

namespace {

template <typename T> bool close(T actual, T expected) {
  return std::abs(actual - expected) <= 1e-4 * std::abs(expected);
}

constexpr int primes[] = {2, 3, 5, 7, 11};
const double weights[2][2] = {{0.25, 0.5}, {0.75, 1.5}};
constexpr const char* names[] = {"zero", "one"};

template <typename T> int complex_numbers(int one) {
  using complex = std::complex<T>;
  const complex a(3 * one, 4);
  const complex b(one, -2);
  EXPECT(a * b == complex(11, -2) && close(a / b, complex(-1, 2)) && close(std::abs(a), T(5)));
  EXPECT(close(std::arg(a), T(0.927295)) && close(std::sqrt(a), complex(2, 1)) &&
         close(std::pow(a, 2), a * a));
  EXPECT(close(std::exp(b), complex(-1.131204, -2.471727)) && close(std::exp(std::log(a)), a));
  EXPECT(close(std::polar(T(5), std::arg(a)), a) && close(std::pow(a, b), std::exp(b * std::log(a))));
  EXPECT(close(std::sin(b), complex(3.165779, -1.959601)) &&
         close(std::tanh(b), std::sinh(b) / std::cosh(b)));
  return 0;
}

} // namespace

TEST_CASE("std::complex") {
  test::check_everywhere(
      [](int one) { return std::max(complex_numbers<float>(one), complex_numbers<double>(one)); });
}

TEST_CASE("libm and std:: maths") {
  test::check_everywhere([](int one) {
    const float x = 2.5F * one;
    const double y = 0.5 * one;
    EXPECT(close(expf(x), 12.182494F) && close(sinf(x) * cosf(x), -0.479462F) && close(log2f(x), 1.321928F));
    EXPECT(close(acos(y), 1.047198) && close(std::pow(y, x), 0.176777) &&
           close(std::pow(x, 3 * one), 15.625));
    EXPECT(close(std::erf(y), 0.5205) && close(std::lgamma(x), 0.284683F) && close(std::tan(y), 0.546302));
    EXPECT(close(std::hypot(x, 6.F), 6.5F) && close(std::cbrt(y), 0.793701) &&
           close(std::atan2(y, y), 0.785398));
    EXPECT(nearbyintf(x) == 2 && std::lround(x) == 3 && std::llrint(y) == 0 && std::fmod(x, 2.F) == 0.5F);
    int exponent = 0;
    EXPECT(std::frexp(x, &exponent) == 0.625F && exponent == 2 && std::scalbn(y, exponent) == 2);
    EXPECT(close(sycl::exp10(x), 316.22777F) && close(sycl::sinpi(y), 1.) &&
           close(sycl::rsqrt(x), 0.632456F));
    EXPECT(sycl::half(x) * sycl::half(y) == 1.25 && sycl::ext::oneapi::bfloat16(x) * 2 == 5);
    return 0;
  });
}

TEST_CASE("memory functions and constant tables") {
  test::check_everywhere([](int one) {
    int copy[5];
    std::memset(copy, 0xff, sizeof copy);
    std::memcpy(copy, primes + one, 3 * one * sizeof(int));
    std::memmove(copy + one, copy, 2 * one * sizeof(int));
    EXPECT(copy[0] == 3 && copy[1] == 3 && copy[2] == 5 && copy[3] == -1);
    static constexpr float halves[] = {1, 0.5F, 0.25F};
    EXPECT(weights[one][one] == 1.5 && halves[2 * one] == 0.25F && names[one][2] == 'e');
    EXPECT(*std::max_element(primes, primes + 4 * one) == 7);
    return 0;
  });
}
