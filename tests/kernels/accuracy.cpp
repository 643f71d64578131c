// The floating-point built-in functions against long double, within the bounds of OpenCL's full profile.
#include "kernels/evaluate.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <random>
#include <vector>

namespace {

using exact = long double;
constexpr exact pi = 3.141592653589793238462643383279502884L;
constexpr exact undefined = std::numeric_limits<exact>::quiet_NaN();
constexpr double rounded = 0.5;

template <typename T> struct arguments {
  T x, y, z;
  int n;
};

exact exact_sinpi(exact x) {
  const exact whole = std::rint(x);
  if (x == whole) return std::isinf(x) ? undefined : std::copysign(0.L, x);
  return std::sin(pi * (x - whole)) * (std::fmod(whole, 2) == 0 ? 1 : -1);
}
exact exact_cospi(exact x) { return exact_sinpi(0.5L - std::fabs(std::remainder(x, 2.L))); }
exact exact_powr(exact x, exact y) { return std::exp(y * std::log(x)); }
exact exact_rootn(exact x, int n) {
  if (n == 0 || (x < 0 && n % 2 == 0)) return undefined;
  return std::copysign(std::pow(std::fabs(x), 1.L / n), n % 2 == 0 ? 1 : x);
}

// Calls visit(name, bound in ULP, function, reference) for each function.
template <typename T, typename Visit> void for_each_function(Visit visit) {
#define FUNCTION(bound, call, reference)                                                                     \
  visit(                                                                                                     \
      #call, bound,                                                                                          \
      []([[maybe_unused]] T x, [[maybe_unused]] T y, [[maybe_unused]] T z, [[maybe_unused]] int n) -> T {    \
        return sycl::call;                                                                                   \
      },                                                                                                     \
      []([[maybe_unused]] exact x, [[maybe_unused]] exact y, [[maybe_unused]] exact z,                       \
         [[maybe_unused]] int n) -> exact { return reference; })
#define STANDARD(bound, call) FUNCTION(bound, call, std::call)
  STANDARD(4, acos(x));
  STANDARD(4, acosh(x));
  STANDARD(4, asin(x));
  STANDARD(4, asinh(x));
  STANDARD(5, atan(x));
  STANDARD(6, atan2(x, y));
  STANDARD(5, atanh(x));
  STANDARD(2, cbrt(x));
  STANDARD(0, ceil(x));
  STANDARD(0, copysign(x, y));
  STANDARD(4, cos(x));
  STANDARD(4, cosh(x));
  STANDARD(16, erf(x));
  STANDARD(16, erfc(x));
  STANDARD(3, exp(x));
  STANDARD(3, exp2(x));
  STANDARD(3, expm1(x));
  STANDARD(0, fabs(x));
  STANDARD(rounded, fdim(x, y));
  STANDARD(0, floor(x));
  STANDARD(rounded, fma(x, y, z));
  STANDARD(0, fmod(x, y));
  STANDARD(4, hypot(x, y));
  STANDARD(rounded, ldexp(x, n));
  STANDARD(3, log(x));
  STANDARD(3, log10(x));
  STANDARD(2, log1p(x));
  STANDARD(3, log2(x));
  STANDARD(0, logb(x));
  STANDARD(16, pow(x, y));
  STANDARD(0, remainder(x, y));
  STANDARD(0, rint(x));
  STANDARD(0, round(x));
  STANDARD(4, sin(x));
  STANDARD(4, sinh(x));
  STANDARD(rounded, sqrt(x));
  STANDARD(5, tan(x));
  STANDARD(5, tanh(x));
  STANDARD(16, tgamma(x));
  STANDARD(0, trunc(x));
  FUNCTION(5, acospi(x), std::acos(x) / pi);
  FUNCTION(5, asinpi(x), std::asin(x) / pi);
  FUNCTION(5, atanpi(x), std::atan(x) / pi);
  FUNCTION(6, atan2pi(x, y), std::atan2(x, y) / pi);
  FUNCTION(4, cospi(x), exact_cospi(x));
  FUNCTION(4, sinpi(x), exact_sinpi(x));
  FUNCTION(6, tanpi(x), exact_sinpi(x) / exact_cospi(x));
  FUNCTION(3, exp10(x), std::pow(10.L, x));
  FUNCTION(16, pow(x, T(-1)), 1 / x);
  FUNCTION(16, pow(x, T(0.5)), x == 0 || std::isinf(x) ? std::fabs(x) : std::sqrt(x));
  FUNCTION(16, pow(x, T(3)), x * x * x);
  FUNCTION(16, pow(x, T(4)), x * x * x * x);
  FUNCTION(16, pow(T(2), x), std::exp2(x));
  FUNCTION(16, pown(x, n), std::pow(x, n));
  FUNCTION(16, powr(x, y), exact_powr(x, y));
  FUNCTION(16, rootn(x, n), exact_rootn(x, n));
  FUNCTION(2, rsqrt(x), 1 / std::sqrt(x));
  FUNCTION(4, sincos(x, &y), std::sin(x));
  FUNCTION(0, modf(x, &y), std::modf(x, &y));
  FUNCTION(0, frexp(x, &n), std::frexp(x, &n));
  FUNCTION(0, remquo(x, y, &n), std::remainder(x, y));
  FUNCTION(2, degrees(x), x * 180 / pi);
  FUNCTION(2, radians(x), x * pi / 180);
  if constexpr (std::is_same_v<T, float>) {
    FUNCTION(8192, half_precision::exp(x), std::exp(x));
    FUNCTION(8192, half_precision::exp10(x), std::pow(10.L, x));
    FUNCTION(8192, half_precision::log2(x), std::log2(x));
    FUNCTION(8192, half_precision::sqrt(x), std::sqrt(x));
    FUNCTION(8192, half_precision::divide(x, y), x / y);
  }
#undef STANDARD
#undef FUNCTION
}

// Arguments at which a careless algorithm goes wrong.
template <typename T> void add_hard_arguments(std::vector<arguments<T>>& all) {
  using limits = std::numeric_limits<T>;
  const auto add_neighbours = [&](exact x, exact y) {
    for (const T centre : {T(double(x)), T(double(-x))})
      for (const T near : {sycl::nextafter(centre, T(0)), centre, sycl::nextafter(centre, centre + centre)})
        all.push_back({near, T(double(y)), 1, 3});
  };
  // Where results overflow, become subnormal and vanish. The last base magnifies a logarithm's error most.
  for (const exact bits : {limits::max_exponent, limits::max_exponent + 1, 1 - limits::min_exponent,
                           limits::digits - limits::min_exponent, limits::digits}) {
    for (const exact x :
         {bits, bits * std::log(2.L), bits * std::log10(2.L), std::sqrt(bits * std::log(2.L))})
      add_neighbours(x, 1);
    for (const exact base : {1 + 4 * exact(double(limits::epsilon())), 1.1L, 1.414L})
      for (const int sign : {-1, 1}) add_neighbours(base, sign * (bits - 0.3L) / std::log2(base));
  }
  // Floats and doubles lie nearest to 161 and to 29 quarter turns. The largest are left to the C library.
  for (const exact quarters : {1, 2, 3, 29, 58, 161, 322, 8147, 8149, 204'551, 8'276'057, 8'276'059, 1 << 30})
    add_neighbours(quarters * pi / 2, 1);
  // Where one formula hands over to another.
  for (const exact x : {0x1p-54L, 0x1p-25L, 0.34657359L, 0.4142L, 0.5L, std::sqrt(0.5L), pi / 4, 1.L,
                        std::sqrt(2.L), 2.41429L, 4.L, 6.L, 20.L, 40.L})
    add_neighbours(x, -1);
  // The last fraction, and the last odd numbers.
  const exact units = std::ldexp(1.L, limits::digits - 1);
  for (const exact y : {units - 0.5L, units - 1, units + 1, 2 * units - 1, 2 * units + 2})
    add_neighbours(1, y);
}

// Every pair of special values, hard ones, then random values: moderate ones, and any pattern of bits.
template <typename T> std::vector<arguments<T>> make_arguments() {
  using limits = std::numeric_limits<T>;
  std::vector<T> special{limits::quiet_NaN()};
  for (T size : {T(0), limits::denorm_min(), limits::min(), T(0.5), T(1), T(1.5), T(2), T(3), limits::max(),
                 limits::infinity()})
    special.insert(special.end(), {size, -size});
  std::vector<arguments<T>> all;
  for (T x : special)
    for (T y : special) all.push_back({x, y, special[all.size() % 11], int(all.size() % 7) - 3});
  all.push_back({-1 - limits::epsilon(), 1, 1, (1 << 24) + 1});
  add_hard_arguments(all);

  std::mt19937_64 random(1);
  const auto moderate = [&](double reach) {
    return T(std::uniform_real_distribution(-reach, reach)(random));
  };
  const auto any = [&] { return sycl::bit_cast<T>(sycl::detail::bits_t<T>(random())); };
  const auto quiet = [&](T value) { return sycl::isnan(value) ? limits::quiet_NaN() : value; };
  for (int i = 0; i < 400; ++i) {
    const int n = int(random() % 41) - 20;
    all.push_back({moderate(1), moderate(1), moderate(1), n});
    all.push_back({moderate(30), moderate(30), moderate(30), n});
    all.push_back({quiet(any()), quiet(any()), quiet(any()), n});
  }
  return all;
}

template <typename T> exact error_in_ulp(T result, exact reference) {
  using limits = std::numeric_limits<T>;
  const exact actual = double(result);
  constexpr exact wrong = std::numeric_limits<exact>::infinity();
  if (std::isnan(actual) || std::isnan(reference))
    return std::isnan(actual) == std::isnan(reference) ? 0 : wrong;
  if (std::signbit(actual) != std::signbit(reference)) return wrong;
  if (std::isinf(reference)) return std::isinf(actual) ? 0 : wrong;
  // An overflow counts as the first power of two that T cannot hold.
  const auto bounded = [](exact x) { return std::fmin(std::fabs(x), std::ldexp(1.L, limits::max_exponent)); };
  const int exponent = std::clamp(std::ilogb(reference), limits::min_exponent - 1, limits::max_exponent - 1);
  return std::ldexp(std::fabs(bounded(actual) - bounded(reference)), limits::digits - 1 - exponent);
}

} // namespace

TEMPLATE_TEST_CASE("maths functions keep within their bounds", "", sycl::half, float, double) {
  using real = TestType;
  const auto inputs = make_arguments<real>();
  const test::place where = GENERATE(test::on_host, test::in_kernel);
  const auto results = test::evaluate(where, inputs, [](arguments<real> a) {
    std::array<real, 72> values{};
    std::size_t column = 0;
    for_each_function<real>(
        [&](auto, auto, auto function, auto) { values[column++] = function(a.x, a.y, a.z, a.n); });
    return values;
  });

  std::size_t column = 0;
  const auto check = [&](const char* name, double bound, exact (*reference)(exact, exact, exact, int)) {
    exact worst = 0;
    std::size_t worst_row = 0;
    for (std::size_t row = 0; row < inputs.size(); ++row) {
      const auto [x, y, z, n] = inputs[row];
      const exact error =
          error_in_ulp(results[row].at(column), reference(double(x), double(y), double(z), n));
      if (error > worst) std::tie(worst, worst_row) = std::pair(error, row);
    }
    const auto a = inputs[worst_row];
    INFO(name << std::hexfloat << " of " << a.x << ", " << a.y << ", " << a.z << ", n = " << a.n << " is "
              << results[worst_row][column] << (where == test::on_host ? " on the host" : " in a kernel"));
    CHECK(worst <= bound);
    ++column;
  };
  for_each_function<real>(
      [&](auto name, double bound, auto, auto reference) { check(name, bound, reference); });
}

TEMPLATE_TEST_CASE("powers and logarithms of round numbers are exact on the CPU", "", float, double) {
  using real = TestType;
  if (!test::queue().get_device().is_cpu()) return;
  struct power {
    real base, exponent, value;
  };
  std::vector<power> inputs;
  for (const real base : {2, 3, 7, 10, 255})
    for (power next{base, 0, 1}; next.value < 1 / std::numeric_limits<real>::epsilon(); next.value *= base) {
      inputs.push_back(next);
      ++next.exponent;
    }
  const auto results = test::evaluate(test::in_kernel, inputs, [](power a) {
    const real logarithm = a.base == 2    ? sycl::log2(a.value)
                           : a.base == 10 ? sycl::log10(a.value)
                                          : a.exponent;
    return std::array{sycl::pow(a.base, a.exponent), logarithm, sycl::cbrt(a.base * a.base * a.base)};
  });
  for (std::size_t row = 0; row < inputs.size(); ++row)
    CHECK(results[row] == std::array{inputs[row].value, inputs[row].exponent, inputs[row].base});
}
