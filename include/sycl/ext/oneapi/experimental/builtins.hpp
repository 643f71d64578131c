// DPC++'s name for printf in a kernel, and its native maths.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/ext/oneapi/experimental/native_math.hpp>

#include <cstdio>

namespace sycl::ext::oneapi::experimental {

// The function itself, so that the compiler checks the format and both namespaces can be open at once.
using std::printf;

} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/epilogue.hpp>
