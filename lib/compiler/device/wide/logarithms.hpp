// Logarithms. Each writes its argument as 2^k (1 + f), with a whole k and 1 + f within a factor sqrt 2 of 1.
#pragma once

#include "exponentials.hpp"

namespace sheaf::wide {

template <class T> struct factors {
  T k, f;
};

// Of x 2^-shift, for a positive normal x. Any other x gives finite noise.
template <class T> factors<T> factorise_normal(T x, T shift = 0) {
  constexpr bits<T> least = to_bits(T(0.70710678118654752440));
  constexpr bits<T> fraction_mask = (bits<T>(1) << fraction_bits<T>)-1;
  // The sum carries into the exponent if the significand is above sqrt 2.
  const bits<T> carried = to_bits(x) + (to_bits(T(1)) - least);
  const T exponent = from_bits<T>((carried >> fraction_bits<T>) | to_bits(least_without_fraction<T>));
  return {exponent - (least_without_fraction<T> + bias<T> + shift),
          from_bits<T>((carried & fraction_mask) + least) - 1};
}

// For a positive finite x.
template <class T> factors<T> factorise(T x) {
  const bool is_small = x < least_normal<T>;
  return factorise_normal(choose(is_small, x * least_without_fraction<T>, x),
                          choose(is_small, T(fraction_bits<T>), T(0)));
}

// log(1 + f) - f.
inline float log_curve(float f) {
  // That over f^2, for 1 + f within a factor sqrt 2 of 1: 2^-25.5.
  return f * f *
         polynomial(f, -0.49999988f, 0.33333325f, -0.2500161f, 0.20001718f, -0.16605048f, 0.14172344f,
                    -0.13275856f, 0.13059068f, -0.07780908f);
}
inline double log_curve(double f) {
  // log(1 + f) = 2 atanh s, and 2s = f - sf.
  const double s = f / (2 + f), z = s * s;
  // (2 atanh s - 2s) / s^3 for |s| <= 0.1716: 2^-59.4.
  return s *
         (z * polynomial(z, 0.6666666666666734, 0.3999999999941653, 0.28571428742088006, 0.22222198595506687,
                         0.18183563507223435, 0.1531406436612619, 0.14795872023292325) -
          f);
}

// `result` is a logarithm of x, if x is positive and finite.
template <class T> T with_special_logarithms(T x, T result) {
  const T at_edge = choose(x == 0, -infinity<T>, not_a_number<T>);
  return choose(x > 0, choose(x < infinity<T>, result, x), at_edge);
}

// k ln 2 + f + rest, from the least term up.
template <class T> T sum_of_logarithm(factors<T> x, T rest) {
  return x.k * ln_2<T>.high + (x.f + (x.k * ln_2<T>.low + rest));
}

template <class T> T log(T x) {
  const factors<T> parts = factorise(x);
  return with_special_logarithms(x, sum_of_logarithm(parts, log_curve(parts.f)));
}

template <class T> T log1p(T x) {
  const T sum = 1 + x;
  const factors<T> parts = factorise_normal(sum);
  const T lost = (x - (sum - 1)) / sum;
  return choose(x == 0, x, with_special_logarithms(sum, sum_of_logarithm(parts, log_curve(parts.f) + lost)));
}

// In these two, f's factor is split into a power of two and a rest, so that its larger product is exact.
template <class T> T log2(T x) {
  const auto [k, f] = factorise(x);
  return with_special_logarithms(x, k + (f + (f * T(0.44269504088896340736) + log_curve(f) * log2_e<T>)));
}

template <class T> T log10(T x) {
  const auto [k, f] = factorise(x);
  const T rest =
      f * T(-0.065705518096748172349) + (log_curve(f) * T(0.43429448190325182765) + k * log10_2<T>.low);
  return with_special_logarithms(x, k * log10_2<T>.high + (f * T(0.5) + rest));
}

// To about 2^-64, for a positive finite x. The high part has 26 bits.
inline extended<double> extended_log(double x) {
  const auto [k, f] = factorise(x);
  // log(1 + f) = 2s + 2s^3 / 3 + ... The head of s is so short that its cube is exact.
  const double inverse = 1 / (2 + f), rough_s = f * inverse;
  const double head = leading_bits<17>(rough_s), f_head = leading_bits<36>(f);
  const double tail = (((f - 2 * head) - head * f_head) - head * (f - f_head)) * inverse;
  const double s = head + tail, z = s * s;

  const double cube = head * head * head;
  const double cubic = cube * (2.0 / 3);
  const double cubic_rest = (((cube - cubic) - 0.5 * cubic) + tail * (head * (head + s) + z)) * (2.0 / 3);
  // (2 atanh s - 2s - 2s^3 / 3) / s^5 for |s| <= 0.1716: 2^-66.2.
  const double higher =
      z * z * s *
      polynomial(z, 0.40000000000002256, 0.2857142857009968, 0.2222222251989155, 0.18181784370896198,
                 0.15386757115855051, 0.13256823601110881, 0.1319626762848427);

  const extended<double> linear = exact_sum(k * ln_2<double>.high, 2 * head);
  const extended<double> sum = exact_sum(linear.high, cubic);
  const double rest = higher + (2 * tail + (cubic_rest + (k * ln_2<double>.low + (linear.low + sum.low))));
  const double high = leading_bits<26>(sum.high + rest);
  return {high, (sum.high - high) + rest};
}

} // namespace sheaf::wide
