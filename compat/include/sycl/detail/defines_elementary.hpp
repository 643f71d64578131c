// The macros of DPC++'s own headers that other libraries borrow.
#pragma once

#include <sycl/sycl.hpp>

#include <iostream>

// NOLINTBEGIN(readability-identifier-naming)
#define __SYCL_ALWAYS_INLINE __attribute__((always_inline))
#define __SYCL_CONVERGENT__ [[clang::convergent]]
#define __SYCL_EXPORT
#define __SYCL_REPORT_EXCEPTION_TO_STREAM(place, error) std::cerr << (place) << ": " << (error).what() << '\n'

// Only for declarations of SPIR-V's functions, which no Sheaf device has.
namespace __spv {
struct Scope {
  enum Flag : unsigned { CrossDevice, Device, Workgroup, Subgroup, Invocation };
};
} // namespace __spv
// NOLINTEND(readability-identifier-naming)
