// The short names of scalar, vec and marray types, with those that SYCL 1.2.1 had.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/marray.hpp>
#include <sycl/vec.hpp>

#include <cstdint>

namespace sycl {

using byte = std::uint8_t;
using schar = signed char;
using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned int;
using ulong = unsigned long;
using longlong = long long;
using ulonglong = unsigned long long;

#define SHEAF_SIZED_ALIASES(name, container, element)                                                        \
  using name##2 = container<element, 2>;                                                                     \
  using name##3 = container<element, 3>;                                                                     \
  using name##4 = container<element, 4>;                                                                     \
  using name##8 = container<element, 8>;                                                                     \
  using name##16 = container<element, 16>;
#define SHEAF_ALIASES(name, element)                                                                         \
  SHEAF_SIZED_ALIASES(name, vec, element)                                                                    \
  SHEAF_SIZED_ALIASES(m##name, marray, element)
#define SHEAF_OPENCL_ALIASES(name, element)                                                                  \
  SHEAF_ALIASES(name, element)                                                                               \
  SHEAF_SIZED_ALIASES(cl_##name, vec, element)                                                               \
  using cl_##name = element;                                                                                 \
  namespace opencl {                                                                                         \
  using sycl::cl_##name;                                                                                     \
  }

SHEAF_OPENCL_ALIASES(char, std::int8_t)
SHEAF_OPENCL_ALIASES(uchar, std::uint8_t)
SHEAF_OPENCL_ALIASES(short, std::int16_t)
SHEAF_OPENCL_ALIASES(ushort, std::uint16_t)
SHEAF_OPENCL_ALIASES(int, std::int32_t)
SHEAF_OPENCL_ALIASES(uint, std::uint32_t)
SHEAF_OPENCL_ALIASES(long, std::int64_t)
SHEAF_OPENCL_ALIASES(ulong, std::uint64_t)
SHEAF_OPENCL_ALIASES(half, half)
SHEAF_OPENCL_ALIASES(float, float)
SHEAF_OPENCL_ALIASES(double, double)
SHEAF_ALIASES(schar, schar)
SHEAF_ALIASES(longlong, longlong)
SHEAF_ALIASES(ulonglong, ulonglong)
SHEAF_SIZED_ALIASES(mbool, marray, bool)

#undef SHEAF_OPENCL_ALIASES
#undef SHEAF_ALIASES
#undef SHEAF_SIZED_ALIASES

using cl_bool = bool;
namespace opencl {
using sycl::cl_bool;
} // namespace opencl

} // namespace sycl

#include <sycl/detail/epilogue.hpp>
