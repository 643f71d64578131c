// What ordinary C++ calls behind its author's back, written so that any device can run it. This file
// becomes bitcode inside the compiler plugin. It includes nothing, since it is also built for the GPU.

using size_type = decltype(sizeof 0);

extern "C" {
[[noreturn]] void __assert_fail(const char* assertion, const char* file, unsigned line, const char* function);
int printf(const char* format, ...);
}

namespace {

#define SHEAF_REAL_FUNCTION(name)                                                                            \
  template <class T, class... Rest> T name(T x, Rest... rest) {                                              \
    if constexpr (sizeof(T) == sizeof(float))                                                                \
      return __builtin_##name##f(x, rest...);                                                                \
    else                                                                                                     \
      return __builtin_##name(x, rest...);                                                                   \
  }
SHEAF_REAL_FUNCTION(asinh)
SHEAF_REAL_FUNCTION(atan2)
SHEAF_REAL_FUNCTION(copysign)
SHEAF_REAL_FUNCTION(cos)
SHEAF_REAL_FUNCTION(cosh)
SHEAF_REAL_FUNCTION(exp)
SHEAF_REAL_FUNCTION(fabs)
SHEAF_REAL_FUNCTION(fmax)
SHEAF_REAL_FUNCTION(hypot)
SHEAF_REAL_FUNCTION(ilogb)
SHEAF_REAL_FUNCTION(log)
SHEAF_REAL_FUNCTION(log1p)
SHEAF_REAL_FUNCTION(scalbn)
SHEAF_REAL_FUNCTION(sin)
SHEAF_REAL_FUNCTION(sinh)
SHEAF_REAL_FUNCTION(sqrt)

template <class T> struct complex {
  T re, im;

  [[nodiscard]] bool is_infinite() const { return __builtin_isinf(re) || __builtin_isinf(im); }
  [[nodiscard]] bool is_finite() const { return __builtin_isfinite(re) && __builtin_isfinite(im); }
  [[nodiscard]] bool is_nan() const { return __builtin_isnan(re) && __builtin_isnan(im); }
  [[nodiscard]] bool is_zero() const { return re == 0 && im == 0; }
  [[nodiscard]] complex times_i() const { return {-im, re}; }
  [[nodiscard]] complex over_i() const { return {im, -re}; }
  [[nodiscard]] complex conjugate() const { return {re, -im}; }
  [[nodiscard]] complex scaled(T factor) const { return {re * factor, im * factor}; }
  [[nodiscard]] complex shifted(int bits) const { return {scalbn(re, bits), scalbn(im, bits)}; }

  // Where an infinite value points; a finite value without its NaN parts.
  [[nodiscard]] complex direction() const {
    const auto part = [infinite = is_infinite()](T x) {
      if (infinite) return copysign(T(__builtin_isinf(x) ? 1 : 0), x);
      return __builtin_isnan(x) ? copysign(T(0), x) : x;
    };
    return {part(re), part(im)};
  }

  friend complex operator*(complex a, complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
};

template <class T> constexpr T infinity = __builtin_inff();
template <class T> constexpr T not_a_number = __builtin_nanf("");
template <class T> constexpr T half_pi = T(1.57079632679489661923);

// As a * b, but an exact zero stays one beside an infinity or a NaN. Annex G's special values follow from
// this.
template <class T> T times(T a, T b) {
  return a == 0 || b == 0 ? copysign(T(0), a) * copysign(T(1), b) : a * b;
}

// An infinite real part keeps its size, though the angle is unknown.
template <class T> bool lacks_angle(complex<T> z) {
  return __builtin_isinf(z.re) && !__builtin_isfinite(z.im);
}

// C's Annex G: a result that is infinite in truth must not come out as NaN in both parts.
template <class T> complex<T> multiply(complex<T> a, complex<T> b) {
  const complex<T> product = a * b;
  if (!product.is_nan() || !(a.is_infinite() || b.is_infinite())) return product;
  return (a.direction() * b.direction()).scaled(infinity<T>);
}

template <class T> complex<T> divide(complex<T> a, complex<T> b) {
  if (b.is_zero()) return a.scaled(copysign(infinity<T>, b.re));
  if (b.is_infinite() && a.is_finite()) return (a * b.direction().conjugate()).scaled(0);
  if (a.is_infinite() && b.is_finite()) return (a.direction() * b.conjugate()).scaled(infinity<T>);
  // Scaled so that the square of the divisor neither overflows nor vanishes.
  const int bits = b.is_finite() ? -ilogb(fmax(fabs(b.re), fabs(b.im))) : 0;
  const complex<T> unit = b.shifted(bits);
  const complex<T> numerator = a * unit.conjugate();
  const T norm = unit.re * unit.re + unit.im * unit.im;
  return complex<T>{numerator.re / norm, numerator.im / norm}.shifted(bits);
}

template <class T> complex<T> complex_exp(complex<T> z) {
  const T length = exp(z.re);
  if (lacks_angle(z)) return {length, times(length, not_a_number<T>)};
  return {length * cos(z.im), z.im == 0 ? z.im : length * sin(z.im)};
}

template <class T> complex<T> complex_log(complex<T> z) {
  return {log(hypot(z.re, z.im)), atan2(z.im, z.re)};
}

template <class T> complex<T> complex_sqrt(complex<T> z) {
  if (z.is_zero()) return {0, z.im};
  if (__builtin_isinf(z.im)) return {infinity<T>, z.im};
  const T larger = sqrt(hypot(z.re, z.im) / 2 + fabs(z.re) / 2);
  const T smaller = fabs(z.im) / larger / 2;
  return z.re >= 0 ? complex<T>{larger, copysign(smaller, z.im)}
                   : complex<T>{smaller, copysign(larger, z.im)};
}

template <class T> complex<T> complex_sinh(complex<T> z) {
  if (lacks_angle(z)) return {z.re, not_a_number<T>};
  return {times(sinh(z.re), cos(z.im)), times(cosh(z.re), sin(z.im))};
}
template <class T> complex<T> complex_cosh(complex<T> z) {
  if (lacks_angle(z)) return {infinity<T>, not_a_number<T>};
  return {cosh(z.re) * cos(z.im), times(sinh(z.re), sin(z.im))};
}

template <class T> complex<T> complex_tanh(complex<T> z) {
  if (lacks_angle(z)) return {copysign(T(1), z.re), copysign(T(0), z.im)};
  const T sine = sin(z.im);
  const T cosine = cos(z.im);
  if (fabs(z.re) > 20) return {copysign(T(1), z.re), 4 * sine * cosine * exp(-2 * fabs(z.re))};
  const T stretch = sinh(z.re);
  const T norm = stretch * stretch + cosine * cosine;
  return {z.re == 0 ? z.re : stretch * cosh(z.re) / norm, z.im == 0 ? z.im : sine * cosine / norm};
}

// The inverse functions go through the roots of 1 - z and 1 + z, which keeps the signs on the cuts.
template <class T> complex<T> complex_asin(complex<T> z) {
  if (z.is_infinite()) return {atan2(z.re, fabs(z.im)), copysign(infinity<T>, z.im)};
  if (z.re == 0 && __builtin_isnan(z.im)) return z;
  const complex<T> below = complex_sqrt<T>({1 - z.re, -z.im});
  const complex<T> above = complex_sqrt<T>({1 + z.re, z.im});
  return {atan2(z.re, (below * above).re), asinh((below.conjugate() * above).im)};
}

template <class T> complex<T> complex_acos(complex<T> z) {
  if (z.is_infinite()) return {atan2(fabs(z.im), z.re), -copysign(infinity<T>, z.im)};
  if (z.re == 0 && __builtin_isnan(z.im)) return {half_pi<T>, z.im};
  const complex<T> below = complex_sqrt<T>({1 - z.re, -z.im});
  const complex<T> above = complex_sqrt<T>({1 + z.re, z.im});
  return {2 * atan2(below.re, above.re), asinh((above.conjugate() * below).im)};
}

template <class T> complex<T> complex_acosh(complex<T> z) {
  const complex<T> angle = complex_acos(z);
  return {fabs(angle.im), copysign(angle.re, z.im)};
}

template <class T> complex<T> complex_atanh(complex<T> z) {
  if (z.is_infinite() || (z.re == 0 && __builtin_isnan(z.im)))
    return {copysign(T(0), z.re), __builtin_isnan(z.im) ? z.im : copysign(half_pi<T>, z.im)};
  const T gap = 1 - fabs(z.re);
  return {copysign(log1p(4 * fabs(z.re) / (gap * gap + z.im * z.im)) / 4, z.re),
          atan2(2 * z.im, (1 - z.re) * (1 + z.re) - z.im * z.im) / 2};
}

template <class T> complex<T> complex_sin(complex<T> z) { return complex_sinh(z.times_i()).over_i(); }
template <class T> complex<T> complex_cos(complex<T> z) { return complex_cosh(z.times_i()); }
template <class T> complex<T> complex_tan(complex<T> z) { return complex_tanh(z.times_i()).over_i(); }
template <class T> complex<T> complex_asinh(complex<T> z) { return complex_asin(z.times_i()).over_i(); }
template <class T> complex<T> complex_atan(complex<T> z) { return complex_atanh(z.times_i()).over_i(); }

template <class T> complex<T> complex_proj(complex<T> z) {
  return z.is_infinite() ? complex<T>{infinity<T>, copysign(T(0), z.im)} : z;
}

template <class T> complex<T> complex_pow(complex<T> base, complex<T> power) {
  if (base.is_zero() && power.is_zero()) return {1, 0}; // left open by C and C++
  return complex_exp(multiply(power, complex_log(base)));
}

complex<float> from_c(_Complex float z) { return {__real__ z, __imag__ z}; }
complex<double> from_c(_Complex double z) { return {__real__ z, __imag__ z}; }
_Complex float to_c(complex<float> z) { return __builtin_complex(z.re, z.im); }
_Complex double to_c(complex<double> z) { return __builtin_complex(z.re, z.im); }

} // namespace

#define SHEAF_COMPLEX_FUNCTION(name)                                                                         \
  _Complex float c##name##f(_Complex float z) { return to_c(complex_##name(from_c(z))); }                    \
  _Complex double c##name(_Complex double z) { return to_c(complex_##name(from_c(z))); }

extern "C" {

SHEAF_COMPLEX_FUNCTION(acos)
SHEAF_COMPLEX_FUNCTION(acosh)
SHEAF_COMPLEX_FUNCTION(asin)
SHEAF_COMPLEX_FUNCTION(asinh)
SHEAF_COMPLEX_FUNCTION(atan)
SHEAF_COMPLEX_FUNCTION(atanh)
SHEAF_COMPLEX_FUNCTION(cos)
SHEAF_COMPLEX_FUNCTION(cosh)
SHEAF_COMPLEX_FUNCTION(exp)
SHEAF_COMPLEX_FUNCTION(log)
SHEAF_COMPLEX_FUNCTION(proj)
SHEAF_COMPLEX_FUNCTION(sin)
SHEAF_COMPLEX_FUNCTION(sinh)
SHEAF_COMPLEX_FUNCTION(sqrt)
SHEAF_COMPLEX_FUNCTION(tan)
SHEAF_COMPLEX_FUNCTION(tanh)

float cabsf(_Complex float z) { return hypot(__real__ z, __imag__ z); }
double cabs(_Complex double z) { return hypot(__real__ z, __imag__ z); }
float cargf(_Complex float z) { return atan2(__imag__ z, __real__ z); }
double carg(_Complex double z) { return atan2(__imag__ z, __real__ z); }
_Complex float cpowf(_Complex float a, _Complex float b) { return to_c(complex_pow(from_c(a), from_c(b))); }
_Complex double cpow(_Complex double a, _Complex double b) { return to_c(complex_pow(from_c(a), from_c(b))); }
_Complex float __mulsc3(float a, float b, float c, float d) { return to_c(multiply<float>({a, b}, {c, d})); }
_Complex float __divsc3(float a, float b, float c, float d) { return to_c(divide<float>({a, b}, {c, d})); }
_Complex double __muldc3(double a, double b, double c, double d) {
  return to_c(multiply<double>({a, b}, {c, d}));
}
_Complex double __divdc3(double a, double b, double c, double d) {
  return to_c(divide<double>({a, b}, {c, d}));
}

int abs(int x) { return x < 0 ? -x : x; }
long labs(long x) { return x < 0 ? -x : x; }
long long llabs(long long x) { return x < 0 ? -x : x; }
float nanf(const char* /*payload*/) { return __builtin_nanf(""); }
double nan(const char* /*payload*/) { return __builtin_nan(""); }

void* memcpy(void* to, const void* from, size_type size) { return __builtin_memcpy(to, from, size); }
void* memmove(void* to, const void* from, size_type size) { return __builtin_memmove(to, from, size); }
void* memset(void* to, int byte, size_type size) { return __builtin_memset(to, byte, size); }
void* __memcpy_chk(void* to, const void* from, size_type size, size_type) { return memcpy(to, from, size); }
void* __memmove_chk(void* to, const void* from, size_type size, size_type) { return memmove(to, from, size); }
void* __memset_chk(void* to, int byte, size_type size, size_type) { return memset(to, byte, size); }

int memcmp(const void* left, const void* right, size_type size) {
  const auto* a = static_cast<const unsigned char*>(left);
  const auto* b = static_cast<const unsigned char*>(right);
  for (size_type i = 0; i < size; ++i)
    if (a[i] != b[i]) return a[i] - b[i];
  return 0;
}

int bcmp(const void* left, const void* right, size_type size) { return memcmp(left, right, size); }

void* memchr(const void* block, int byte, size_type size) {
  auto* bytes = static_cast<unsigned char*>(const_cast<void*>(block));
  for (size_type i = 0; i < size; ++i)
    if (bytes[i] == static_cast<unsigned char>(byte)) return bytes + i;
  return nullptr;
}

size_type strlen(const char* text) {
  size_type size = 0;
  while (text[size] != 0) ++size;
  return size;
}

int strcmp(const char* left, const char* right) { return memcmp(left, right, strlen(left) + 1); }
int puts(const char* text) { return printf("%s\n", text); }
[[noreturn]] void abort() { __builtin_trap(); }

// The x86 back end calls these two, which libgcc has only from version 13 on.
__bf16 __truncsfbf2(float x) {
  const auto bits = __builtin_bit_cast(unsigned, x);
  const unsigned rounded = __builtin_isnan(x) ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1);
  return __builtin_bit_cast(__bf16, static_cast<unsigned short>(rounded >> 16));
}

// Through the float towards zero, made odd if it is inexact, so that the value is rounded only once.
__bf16 __truncdfbf2(double x) {
  const auto near = static_cast<float>(x);
  const unsigned bits = __builtin_bit_cast(unsigned, near) - (fabs(near) > fabs(x) ? 1 : 0);
  return __truncsfbf2(__builtin_bit_cast(float, bits | (near < x || near > x ? 1 : 0)));
}
}

namespace std {

[[noreturn]] void terminate() { __builtin_trap(); }
[[noreturn]] void __glibcxx_assert_fail(const char* file, int line, const char* function,
                                        const char* assertion) {
  __assert_fail(assertion, file, line, function);
}

} // namespace std
