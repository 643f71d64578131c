// Exponentials and hyperbolic functions. Each writes its argument as n ln 2 + r, with a whole n.
#pragma once

#include "numbers.hpp"

namespace sheaf::wide {

// The product of a high part and any exponent is exact.
template <class T>
constexpr extended<T> ln_2{by_type<T>(0x1.62e4p-1f, 0x1.62e42fefa4p-1),
                           by_type<T>(0x1.7f7d1cp-20f, -0x1.8432a1b0e2634p-43)};
template <class T>
constexpr extended<T> log10_2{by_type<T>(0x1.344p-2f, 0x1.34413509f8p-2),
                              by_type<T>(0x1.3509f8p-18f, -0x1.80433b83b532ap-44)};
template <class T> constexpr T log2_e = T(1.4426950408889634074);

// Beyond these, e^x is infinite or rounds to zero. They leave a margin, as a subnormal result can be slow.
template <class T> constexpr T exp_reach = by_type<T>(120, 800);
// Below this, x^2 is lost beside x.
template <class T> constexpr T negligible = by_type<T>(0x1p-25f, 0x1p-54);

// (e^r - 1 - r) / r^2 for |r| <= 0.3467: 2^-25.2 and 2^-54.8 of e^r - 1.
inline float exp_curve(float r) {
  return polynomial(r, 0.49999997f, 0.16666548f, 0.041667365f, 0.008366714f, 0.00138605f);
}
inline double exp_curve(double r) {
  return polynomial(r, 0.5000000000000006, 0.16666666666666677, 0.04166666666658068, 0.008333333333363327,
                    0.001388888892967663, 0.00019841269737218495, 2.4801507721634123e-05,
                    2.7557407839565907e-06, 2.762506503873821e-07, 2.50518307659185e-08);
}
template <class T> T exp_near_zero(T r) { return (exp_curve(r) * r + 1) * r + 1; }

// An exponent n that may be too large or too small for one power of two.
template <class T> struct wide_exponent : whole_number<T> {
  wide_exponent(T x, T factor) : whole_number<T>{round_product<2 * bias<T>>(x, factor)} {}

  // x 2^n, which is rounded only by the second product.
  [[nodiscard]] T scale(T x) const {
    const bits<T> half = this->low_bits >> 1;
    return x * power_of_two<T>(half) * power_of_two<T>(this->low_bits - half);
  }
};

template <class T> T subtract_multiple(T x, T n, extended<T> unit) {
  return (x - n * unit.high) - n * unit.low;
}

template <class T> T exp(T x) {
  x = clamp(x, -exp_reach<T>, exp_reach<T>);
  const wide_exponent<T> n(x, log2_e<T>);
  return n.scale(exp_near_zero(subtract_multiple(x, n.value, ln_2<T>)));
}

template <class T> T exp2(T x) {
  constexpr T reach = exp_reach<T> * log2_e<T>;
  x = clamp(x, -reach, reach);
  const wide_exponent<T> n(x, 1);
  return n.scale(exp_near_zero((x - n.value) * T(0.69314718055994530942)));
}

template <class T> T exp10(T x) {
  constexpr T ln_10 = T(2.3025850929940456840), reach = exp_reach<T> / ln_10;
  x = clamp(x, -reach, reach);
  const wide_exponent<T> n(x, T(3.3219280948873623479));
  return n.scale(exp_near_zero(subtract_multiple(x, n.value, log10_2<T>) * ln_10));
}

// For an x within exp_reach. Nearly all of its error is that of the last rounding.
template <class T> T exp(extended<T> x) {
  const wide_exponent<T> n(x.high, log2_e<T>);
  const T high = x.high - n.value * ln_2<T>.high, low = x.low - n.value * ln_2<T>.low;
  const T r = high + low;
  const extended<T> linear = exact_sum(T(1), high);
  return n.scale(linear.high + (r * r * exp_curve(r) + (linear.low + low)));
}

// For an x that is not negligible, from -40 up to just beyond overflow.
template <class T> T expm1_within_reach(T x) {
  // Half of the result is worked out, since 2^n may overflow where the result does not.
  const auto n = round_product<bias<T> - 1>(x, log2_e<T>);
  const T scale = power_of_two<T>(n.low_bits);
  const T high = x - n.value * ln_2<T>.high, low = n.value * -ln_2<T>.low;
  const T r = high + low;
  return 2 * (scale * (r * r * exp_curve(r) + low) + (scale * high + (scale - T(0.5))));
}

template <class T> T expm1(T x) {
  return choose(magnitude(x) < negligible<T>, x, expm1_within_reach(clamp(x, T(-40), by_type<T>(89, 710))));
}

template <class T> T tanh(T x) {
  const T size = magnitude(x);
  const T grown = expm1_within_reach(2 * at_most(size, T(20)));
  return choose(size < negligible<T>, x, flip_sign(grown / (grown + 2), to_bits(x)));
}

// (cosh r - 1) / z for z = r^2 <= 0.3467^2: 2^-33.2 and 2^-57.9.
inline float cosh_curve(float z) { return polynomial(z, 0.5f, 0.04166646f, 0.0013935426f); }
inline double cosh_curve(double z) {
  return polynomial(z, 0.5000000000000013, 0.04166666666651041, 0.0013888888948382508, 2.4801488470470695e-05,
                    2.76318251790953e-07);
}
// (sinh r - r) / r^3 likewise: 2^-26.1 and 2^-61.6.
inline float sinh_curve(float z) { return polynomial(z, 0.16666543f, 0.008366543f); }
inline double sinh_curve(double z) {
  return polynomial(z, 0.16666666666666677, 0.008333333333321381, 0.00019841269886838655,
                    2.7557243421001537e-06, 2.510933411325645e-08);
}

// (e^size + sign e^-size) / 2, by the addition theorem, which needs no division and cancels little.
template <int sign, class T> T hyperbolic(T size) {
  size = at_most(size, by_type<T>(89.5f, 710.6));
  // Again half of the result is worked out.
  const auto n = round_product<bias<T> - 2>(size, log2_e<T>);
  const T rising = power_of_two<T>(n.low_bits);
  const T falling = choose(size < 40, sign * power_of_two<T>(2 * (bias<T> - 2) - n.low_bits), T(0));
  const T same = rising + falling, other = rising - falling;
  const T r = subtract_multiple(size, n.value, ln_2<T>), z = r * r;
  const T curved = z * (other * r * sinh_curve(z) + same * cosh_curve(z));
  return 2 * (same + (other * r + curved));
}

template <class T> T sinh(T x) {
  return choose(magnitude(x) < negligible<T>, x, flip_sign(hyperbolic<-1>(magnitude(x)), to_bits(x)));
}
template <class T> T cosh(T x) { return hyperbolic<1>(magnitude(x)); }

} // namespace sheaf::wide
