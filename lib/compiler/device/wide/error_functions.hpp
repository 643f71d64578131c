// The error function and its complement.
#pragma once

#include "exponentials.hpp"

namespace sheaf::wide {

// erf(x) / x - 1 for z = x^2 <= 1: 2^-24.5 and 2^-55.9.
inline float erf_curve(float z) {
  return polynomial(z, 0.12837912f, -0.37612325f, 0.11280176f, -0.026711268f, 0.0049175527f, -0.0005631578f);
}
inline double erf_curve(double z) {
  return polynomial(z, 0.12837916709551256, -0.37612638903183343, 0.11283791670936931, -0.026866170641951983,
                    0.005223977596639746, -0.0008548325478480036, 0.00012055280242432964,
                    -1.4924459600745243e-05, 1.6444061726642274e-06, -1.6183201750569585e-07,
                    1.3612820587917523e-08, -7.599726707265608e-10);
}

// log erfc(u + 1.5) for u + 1.5 from 1 to 4, or to 6, where erf is 1: 2^-26.5 and 2^-51.7 of erf.
inline float log_of_erfc(float u) {
  return polynomial(u, -3.384492f, -3.5088003f, -0.8926462f, -0.025832223f, 0.0060519837f, -0.0012256869f,
                    0.00013967119f);
}
inline double log_of_erfc(double u) {
  return polynomial(u, -3.3844920895515545, -3.5088008017795316, -0.8926403306147188, -0.02582414063309982,
                    0.006006746376585133, -0.0012572166978661943, 0.000215963415587654,
                    -2.2473645661570687e-05, -2.6474091916875365e-06, 2.37105500884655e-06,
                    -8.174590798594912e-07, 1.9110392150445078e-07, -2.828241974407996e-08,
                    8.580164422252279e-10, 6.672458002800334e-10, -1.396705668055925e-10,
                    9.355114595915729e-12);
}

template <class T> T erf(T x) {
  const T size = at_most(magnitude(x), by_type<T>(4, 6));
  const T exponent = log_of_erfc(size - T(1.5));
  const auto n = round_product<bias<T>>(exponent, log2_e<T>);
  const T far =
      1 - exp_near_zero(subtract_multiple(exponent, n.value, ln_2<T>)) * power_of_two<T>(n.low_bits);
  return flip_sign(choose(size < 1, size * erf_curve(size * size) + size, far), to_bits(x));
}

// With t = x / (x + 2), erfc x = e^(-x^2) (1 - t) (1 + t q). This is q, of v = t - 1/2, for x from 0 to 10.5
// or to 27.5, where erfc is 0: 2^-22.9 and 2^-54.
inline float erfc_curve(float v) {
  return polynomial(v, -0.9784173f, 0.5825129f, -0.047145274f, -0.1971976f, 0.050627887f, 0.104712896f,
                    -0.018685732f, -0.058835745f);
}
inline double erfc_curve(double v) {
  return polynomial(v, -0.978417294757977, 0.582513220688333, -0.04713807115247057, -0.197261709749968,
                    0.05035282927504603, 0.1066282635849394, -0.015457356100341553, -0.0762591810431392,
                    -0.017228418325733814, 0.052054897049272526, 0.04382714871727829, -0.017714590994428393,
                    -0.053417503094472935, -0.025268728352128823, 0.031826243446242346, 0.05613507964815818,
                    0.021323989683674514, -0.04464204969652353, -0.07515404081125426, -0.012418519806409263,
                    0.08210372814871066, 0.05990241399377092, -0.03719841194892495, -0.040902362730627806);
}

template <class T> T erfc(T x) {
  const T size = at_most(magnitude(x), by_type<T>(10.5f, 27.5));
  const T inverse = 1 / (size + 2), t = size * inverse;
  // The exponential would magnify the rounding of the square.
  const T head = leading_bits<(fraction_bits<T> + 1) / 2>(size);
  const T high = -head * head, low = (head - size) * (head + size);
  const wide_exponent<T> n(high + low, log2_e<T>);
  const T bell = exp_near_zero(subtract_multiple(high, n.value, ln_2<T>) + low);
  const T result = n.scale(bell * (2 * inverse * (t * erfc_curve(t - T(0.5)) + 1)));
  return choose(x < 0, 2 - result, result);
}

} // namespace sheaf::wide
