// Trigonometric functions and their inverses.
#pragma once

#include "numbers.hpp"

namespace sheaf::wide {

// Up to here the count of quarter turns has 13 or 23 bits, and its products with the parts of pi/2 are exact.
template <class T> constexpr T largest_angle = by_type<T>(12'800, 13'000'000);

// (sin r - r) / r^3 for z = r^2 <= 0.787^2: 2^-27.9 and 2^-57.9.
inline float sin_curve(float z) { return polynomial(z, -0.16666655f, 0.008332189f, -0.00019518186f); }
inline double sin_curve(double z) {
  return polynomial(z, -0.16666666666666632, 0.008333333333322424, -0.00019841269829772005,
                    2.755731366902985e-06, -2.505075329637862e-08, 1.5896459098122347e-10);
}
// (cos r - 1) / z likewise: 2^-32.9 and 2^-63.8.
inline float cos_curve(float z) { return polynomial(z, -0.5f, 0.041666646f, -0.0013887308f, 2.4432102e-05f); }
inline double cos_curve(double z) {
  return polynomial(z, -0.5, 0.04166666666666659, -0.0013888888888872186, 2.4801587288295457e-05,
                    -2.755731401516473e-07, 2.0875678093179483e-09, -1.1357337249328503e-11);
}

// The magnitude of an angle as whole quarter turns and a rest, whose sine and cosine these are.
template <class T> struct reduced_angle {
  explicit reduced_angle(T x) {
    const T size = magnitude(x);
    const auto [n, low_bits] = round_product(size, T(0.63661977236758134308));
    // Four parts of pi/2, since the rest can be as small as 2^-28 or 2^-61. The first two steps are exact.
    T r = size - n * by_type<T>(0x1.92p0f, 0x1.921fb548p0);
    r = r - n * by_type<T>(0x1.fb4p-12f, -0x1.de973cp-31);
    r = r - n * by_type<T>(0x1.444p-24f, -0x1.cb3b39ap-55);
    r = r - n * by_type<T>(0x1.68c234p-39f, 0x1.45c06e0e68948p-86);
    const T z = r * r;
    quarters = low_bits;
    sine = r * z * sin_curve(z) + r;
    cosine = z * cos_curve(z) + 1;
  }

  // Of the magnitude, turned on by `more` quarters.
  [[nodiscard]] T sine_after(unsigned more) const {
    const T value = choose(((quarters + more) & 1) != 0, cosine, sine);
    return flip_sign(value, (quarters + more) << (sign_position<T> - 1));
  }

  bits<T> quarters;
  T sine, cosine;
};

// These three are for angles up to largest_angle.
template <class T> T sin(T x) { return flip_sign(reduced_angle<T>(x).sine_after(0), to_bits(x)); }
template <class T> T cos(T x) { return reduced_angle<T>(x).sine_after(1); }
template <class T> T tan(T x) {
  const reduced_angle<T> angle(x);
  const bool is_odd = (angle.quarters & 1) != 0;
  const T ratio = choose(is_odd, angle.cosine, angle.sine) / choose(is_odd, angle.sine, angle.cosine);
  return flip_sign(ratio, to_bits(x) ^ (angle.quarters << sign_position<T>));
}

// `eighths` pi/4 + rest, for 0 to 4 eighths of a turn, whose product with the high part is exact.
template <class T> T add_eighths(T eighths, T rest) {
  constexpr extended<T> eighth{by_type<T>(0x1.921fbp-1f, 0x1.921fb54442d18p-1),
                               by_type<T>(0x1.5110b4p-23f, 0x1.1a62633145c07p-55)};
  return eighths * eighth.high + (eighths * eighth.low + rest);
}

// (atan t - t) / t^3 for z = t^2 <= 0.4143^2: 2^-25.5 and 2^-59.4.
inline float atan_curve(float z) {
  return polynomial(z, -0.33332956f, 0.19977944f, -0.13879998f, 0.080606505f);
}
inline double atan_curve(double z) {
  return polynomial(z, -0.333333333333332, 0.19999999999953816, -0.14285714280221842, 0.11111110784815752,
                    -0.0909089779856169, 0.07692060962611279, -0.06663112688625251, 0.05847952619477916,
                    -0.05039590199627504, 0.03807178805499935, -0.01791507158873462);
}

// The angle of a point in the first quadrant, or of its mirror image in the second. The sum of its
// coordinates must not overflow, and the larger must be normal.
template <class T> T angle_of_point(T x, T y, bool is_mirrored) {
  const bool is_steep = y > x;
  const T small = choose(is_steep, x, y), large = choose(is_steep, y, x);
  // Beyond pi/8, the angle is measured from the diagonal.
  const bool is_diagonal = small > large * T(0.4142);
  const T t = choose(is_diagonal, small - large, small) / choose(is_diagonal, small + large, large);
  const T z = t * t, rest = t * z * atan_curve(z) + t;
  const T eighths = choose(is_diagonal, T(1), choose(is_steep, T(2), T(0)));
  return add_eighths(choose(is_mirrored, 4 - eighths, eighths), choose(is_steep != is_mirrored, -rest, rest));
}

template <class T> T atan(T x) { return flip_sign(angle_of_point(T(1), magnitude(x), false), to_bits(x)); }

template <class T> T atan2(T y, T x) {
  const T width = magnitude(x), height = magnitude(y), sum = width + height;
  const T scale = choose(sum > 0x1p100f, T(0.5), choose(sum < 1, least_without_fraction<T>, T(1)));
  // The origin counts as a point on the x axis, and two infinities as one on the diagonal.
  const bool is_far = (width == infinity<T>)&(height == infinity<T>);
  const T angle = angle_of_point(choose(is_far | (sum == 0), T(1), width * scale),
                                 choose(is_far, T(1), height * scale), has_sign(x));
  return flip_sign(angle, to_bits(y));
}

// (asin s - s) / s^3 for z = s^2 <= 1/4: 2^-27.5 and 2^-55.8.
inline float asin_curve(float z) {
  return polynomial(z, 0.16666754f, 0.07495254f, 0.045475677f, 0.024154022f, 0.042208478f);
}
inline double asin_curve(double z) {
  return polynomial(z, 0.16666666666665383, 0.07500000000342925, 0.044642856823578214, 0.030381959327073004,
                    0.022371753632553695, 0.017359769307735345, 0.013884617716759862, 0.012173143876810125,
                    0.0065114752836641044, 0.019572112767425695, -0.01629112710289655, 0.031956862080616995);
}

// asin(size) up to 1/2. Beyond, acos(size), which is 2 asin sqrt((1 - size) / 2).
template <class T> T small_arc(T size) {
  const bool is_large = size > T(0.5);
  const T z = choose(is_large, T(0.5) - T(0.5) * size, size * size);
  const T s = choose(is_large, 2 * square_root(z), size);
  return s * z * asin_curve(z) + s;
}

template <class T> T asin(T x) {
  const T size = magnitude(x), arc = small_arc(size);
  return flip_sign(choose(size > T(0.5), add_eighths(T(2), -arc), arc), to_bits(x));
}

template <class T> T acos(T x) {
  const T size = magnitude(x), arc = flip_sign(small_arc(size), to_bits(x));
  const bool is_large = size > T(0.5);
  return add_eighths(choose(is_large, choose(x < 0, T(4), T(0)), T(2)), choose(is_large, arc, -arc));
}

} // namespace sheaf::wide
