// The ordinary built-in functions take bfloat16; the extension names some of them in its own namespace.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/builtins.hpp>
#include <sycl/ext/oneapi/bfloat16.hpp>

namespace sycl::ext::oneapi::experimental {
using sycl::ceil, sycl::floor, sycl::rint, sycl::trunc;
using sycl::cos, sycl::sin, sycl::tanh;
using sycl::exp, sycl::exp10, sycl::exp2, sycl::log, sycl::log10, sycl::log2;
using sycl::fabs, sycl::fma, sycl::fmax, sycl::fmin, sycl::isnan, sycl::rsqrt, sycl::sqrt;
} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/epilogue.hpp>
