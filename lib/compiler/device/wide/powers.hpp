// Powers and roots.
#pragma once

#include "logarithms.hpp"

namespace sheaf::wide {

// These two are for a positive finite x and a finite y. The exponential magnifies the logarithm's error by up
// to 745, so that needs more bits than the result. Both are precise enough that a result which the type can
// hold, such as 10^3, comes out exactly.
inline float positive_power(float x, float y) {
  const factors<float> parts = factorise(x);
  const double f = parts.f, s = f / (2 + f), z = s * s;
  // (2 atanh s - 2s) / s^3 for |s| <= 0.1716: 2^-37.6.
  const double log_of_rest = s * (z * polynomial(z, 0.6666666564502218, 0.4000033536848905,
                                                 0.28537294448495065, 0.23582451601567783) +
                                  2);
  const double exponent = clamp(y * (log_of_rest * log2_e<double> + parts.k), -200.0, 200.0);
  const auto n = round_product<bias<double>>(exponent, 1.0);
  const double r = (exponent - n.value) * 0.69314718055994530942;
  // (e^r - 1 - r) / r^2 for |r| <= 0.3467: 2^-33.
  const double curve = polynomial(r, 0.500000006770573, 0.16666665907034753, 0.04166629486756573,
                                  0.008333499258056293, 0.0013944889270743007, 0.00019780533422743244);
  return static_cast<float>(((curve * r + 1) * r + 1) * power_of_two<double>(n.low_bits));
}
inline double positive_power(double x, double y) {
  const extended<double> logarithm = extended_log(x);
  const double y_head = leading_bits<26>(y);
  const double high = y_head * logarithm.high, low = (y - y_head) * logarithm.high + y * logarithm.low;
  // The low part is this large only where the high part is out of reach.
  return exp(extended<double>{clamp(high, -exp_reach<double>, exp_reach<double>), clamp(low, -0.01, 0.01)});
}

template <class T> T pow(T x, T y) {
  const T base = magnitude(x), size = magnitude(y);
  // Any base but 1 overflows or underflows by then.
  constexpr T as_if_infinite = 0x1p70;
  T result = positive_power(base, clamp(y, -as_if_infinite, as_if_infinite));
  const bool is_ordinary = (base > 0) & (base < infinity<T>);
  result = choose(is_ordinary, result, choose((base == 0) == (y < 0), infinity<T>, T(0)));

  // The last bit of `rounded` is that of the units, unless y is so large that it must be even.
  const T addend = choose(size < least_without_fraction<T>, least_without_fraction<T>, T(0));
  const T rounded = size + addend;
  const bool is_whole = rounded - addend == size;
  const bool may_be_odd = is_whole & (size < 2 * least_without_fraction<T>);
  result =
      flip_sign(result, choose(may_be_odd, to_bits(x), bits<T>(0)) & (to_bits(rounded) << sign_position<T>));

  const bool is_undefined = __builtin_isunordered(x, y) | (is_ordinary & (x < 0) & !is_whole);
  return choose((x == 1) | (y == 0), T(1), choose(is_undefined, not_a_number<T>, result));
}

template <class T> T cbrt(T x) {
  const T size = magnitude(x);
  const auto [k, f] = factorise(size);
  const auto third = round_product<bias<T>>(k, T(1) / 3);
  const T left_over = k - 3 * third.value; // -1, 0 or 1
  const T reduced = (1 + f) * ((T(0.25) * left_over + T(0.75)) * left_over + 1);
  // The parabola through the cube roots of 1/2, 1 and 2.
  const T root_of_left_over = polynomial(left_over, T(1), T(0.2331102619553867), T(0.0268107879394865));
  // cbrt(1 + f) for 1 + f within a factor sqrt 2 of 1: 2^-16.6.
  const T root_of_rest =
      polynomial(f, T(1.0000043), T(0.33321944), T(-0.11155377), T(0.06574982), T(-0.03769071));

  // The guess is so short that its cube is exact. The binomial series of (1 + excess)^(1/3) corrects it.
  const T guess = leading_bits<(fraction_bits<T> + 1) / 3>(root_of_left_over * root_of_rest);
  const T cube = guess * guess * guess;
  const T excess = (reduced - cube) / cube;
  const T root = guess * excess * polynomial(excess, T(1) / 3, T(-1) / 9, T(5) / 81, T(-10) / 243) + guess;
  const T result = flip_sign(root * power_of_two<T>(third.low_bits), to_bits(x));
  return choose((size > 0) & (size < infinity<T>), result, x);
}

template <class T> T hypot(T x, T y) {
  x = magnitude(x), y = magnitude(y);
  const T large = choose(x < y, y, x), small = choose(x < y, x, y);
  // Scaling by a power of two keeps the squares from overflowing or vanishing.
  constexpr T edge = by_type<T>(0x1p50f, 0x1p500), step = by_type<T>(0x1p90f, 0x1p600);
  const T scale = choose(large > edge, 1 / step, choose(large < 1 / edge, step, T(1)));
  const T inverse = from_bits<T>(2 * to_bits(T(1)) - to_bits(scale));
  const T a = large * scale, b = small * scale;
  return choose((x == infinity<T>) | (y == infinity<T>), infinity<T>, square_root(a * a + b * b) * inverse);
}

} // namespace sheaf::wide
