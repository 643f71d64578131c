// The operations that wide maths is made of. T is float or double throughout.
//
// A product and a sum within one expression are fused on some processors and not on others. So a product that
// must be exact has factors of few bits, and one that must be rounded has a statement of its own.
#pragma once

namespace sheaf::wide {

template <class T> constexpr T by_type(float for_float, double for_double) {
  if constexpr (sizeof(T) == sizeof(float))
    return for_float;
  else
    return for_double;
}

template <class T> struct format;
template <> struct format<float> {
  using bits = unsigned;
  static constexpr int fraction_bits = 23, bias = 127;
};
template <> struct format<double> {
  using bits = unsigned long long;
  static constexpr int fraction_bits = 52, bias = 1023;
};
template <class T> using bits = typename format<T>::bits;
template <class T> constexpr int fraction_bits = format<T>::fraction_bits;
template <class T> constexpr int bias = format<T>::bias;
template <class T> constexpr int sign_position = 8 * sizeof(T) - 1;
template <class T> constexpr bits<T> sign_mask = bits<T>(1) << sign_position<T>;

template <class T> constexpr T infinity = __builtin_inff();
template <class T> constexpr T not_a_number = __builtin_nanf("");
template <class T> constexpr T least_normal = by_type<T>(0x1p-126f, 0x1p-1022);
// From here on all numbers are whole.
template <class T> constexpr T least_without_fraction = by_type<T>(0x1p23f, 0x1p52);

template <class T> constexpr bits<T> to_bits(T x) { return __builtin_bit_cast(bits<T>, x); }
template <class T> constexpr T from_bits(bits<T> x) { return __builtin_bit_cast(T, x); }

// Both values are worked out first, so this is a select where ?: could be a branch. For the same reason
// conditions are joined by & and |.
template <class T> T choose(bool condition, T if_true, T if_false) { return condition ? if_true : if_false; }

// These keep a NaN.
template <class T> T at_most(T x, T high) { return choose(x > high, high, x); }
template <class T> T at_least(T x, T low) { return choose(x < low, low, x); }
template <class T> T clamp(T x, T low, T high) { return at_most(at_least(x, low), high); }

inline float magnitude(float x) { return __builtin_fabsf(x); }
inline double magnitude(double x) { return __builtin_fabs(x); }
inline float square_root(float x) { return __builtin_sqrtf(x); }
inline double square_root(double x) { return __builtin_sqrt(x); }

template <class T> bool has_sign(T x) { return (to_bits(x) & sign_mask<T>) != 0; }
// Negates x if the highest bit of `sign` is set.
template <class T> T flip_sign(T x, bits<T> sign) { return from_bits<T>(to_bits(x) ^ (sign & sign_mask<T>)); }

// Cuts x off after `count` significant bits.
template <int count, class T> T leading_bits(T x) {
  return from_bits<T>(to_bits(x) & (~bits<T>(0) << (fraction_bits<T> + 1 - count)));
}

// Only the low bits of `biased_exponent` count.
template <class T> T power_of_two(bits<T> biased_exponent) {
  return from_bits<T>(biased_exponent << fraction_bits<T>);
}

template <class T> struct whole_number {
  T value;
  bits<T> low_bits; // of the value plus an offset, in two's complement; the high bits are noise
};

// The sum with a large number has no fraction, and holds the rounded product in its low bits.
template <int offset = 0, class T> whole_number<T> round_product(T x, T factor) {
  constexpr T large = T(1.5) * least_without_fraction<T> + offset;
  const T sum = x * factor + large;
  return {sum - large, to_bits(sum)};
}

// A number that is more precise than a T, as a sum.
template <class T> struct extended {
  T high, low;
};

// Exact if `large` is zero, or its exponent is no less than that of `small`.
template <class T> extended<T> exact_sum(T large, T small) {
  const T high = large + small;
  return {high, (large - high) + small};
}

template <class T> T sum_of_pairs(T /*x*/, T /*square*/, T even) { return even; }
template <class T, class... Rest> T sum_of_pairs(T x, T square, T even, T odd, Rest... rest) {
  const T pair = odd * x + even;
  if constexpr (sizeof...(rest) == 0)
    return pair;
  else
    return sum_of_pairs(x, square, rest...) * square + pair;
}

// The coefficients start with the constant. Taking them in pairs halves the chain of dependent operations.
//
// A fitted polynomial is minimax, by Remez's exchange at 200 bits, weighted for the least relative error in
// the function that it serves. Its first three coefficients were rounded one by one, and the rest fitted
// again after each. Its comment gives what it stands for, the interval, and that error in float and double.
template <class T, class... Rest> T polynomial(T x, T constant, Rest... rest) {
  return sum_of_pairs(x, x * x, rest...) * x + constant;
}

} // namespace sheaf::wide
