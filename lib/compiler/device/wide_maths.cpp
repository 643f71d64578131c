// Maths for the CPU device that can run for many items side by side. This file becomes optimised bitcode
// inside the compiler plugin; cpu/maths.hpp says what each function promises.
//
// A vector form is the same operations on vectors, so only those that AVX2 has are used: no conversion
// between double and integers, no 64-bit product or arithmetic shift, and no table.
#include "wide/error_functions.hpp"
#include "wide/powers.hpp"
#include "wide/trigonometry.hpp"

namespace wide = sheaf::wide;

#define SHEAF_UNARY(T, symbol, name)                                                                         \
  extern "C" [[gnu::flatten]] T __sheaf_wide_##symbol(T x) { return wide::name(x); }
#define SHEAF_BINARY(T, symbol, name)                                                                        \
  extern "C" [[gnu::flatten]] T __sheaf_wide_##symbol(T x, T y) { return wide::name(x, y); }
// A huge angle needs a table of the digits of pi, so it is left to the C library.
#define SHEAF_PERIODIC(T, symbol, name)                                                                      \
  extern "C" [[gnu::const]] T symbol(T);                                                                     \
  extern "C" [[gnu::flatten]] T __sheaf_wide_##symbol(T x) {                                                 \
    if (wide::magnitude(x) > wide::largest_angle<T>) [[unlikely]]                                            \
      return symbol(x);                                                                                      \
    return wide::name(x);                                                                                    \
  }
#define SHEAF_BOTH_TYPES(define, name) define(float, name##f, name) define(double, name, name)

SHEAF_BOTH_TYPES(SHEAF_UNARY, acos)
SHEAF_BOTH_TYPES(SHEAF_UNARY, asin)
SHEAF_BOTH_TYPES(SHEAF_UNARY, atan)
SHEAF_BOTH_TYPES(SHEAF_BINARY, atan2)
SHEAF_BOTH_TYPES(SHEAF_UNARY, cbrt)
SHEAF_BOTH_TYPES(SHEAF_PERIODIC, cos)
SHEAF_BOTH_TYPES(SHEAF_UNARY, cosh)
SHEAF_BOTH_TYPES(SHEAF_UNARY, erf)
SHEAF_BOTH_TYPES(SHEAF_UNARY, erfc)
SHEAF_BOTH_TYPES(SHEAF_UNARY, exp)
SHEAF_BOTH_TYPES(SHEAF_UNARY, exp10)
SHEAF_BOTH_TYPES(SHEAF_UNARY, exp2)
SHEAF_BOTH_TYPES(SHEAF_UNARY, expm1)
SHEAF_BOTH_TYPES(SHEAF_BINARY, hypot)
SHEAF_BOTH_TYPES(SHEAF_UNARY, log)
SHEAF_BOTH_TYPES(SHEAF_UNARY, log10)
SHEAF_BOTH_TYPES(SHEAF_UNARY, log1p)
SHEAF_BOTH_TYPES(SHEAF_UNARY, log2)
SHEAF_BOTH_TYPES(SHEAF_BINARY, pow)
SHEAF_BOTH_TYPES(SHEAF_PERIODIC, sin)
SHEAF_BOTH_TYPES(SHEAF_UNARY, sinh)
SHEAF_BOTH_TYPES(SHEAF_PERIODIC, tan)
SHEAF_BOTH_TYPES(SHEAF_UNARY, tanh)
