// The standard's complex numbers work in Sheaf's kernels, and serve for DPC++'s own. They cannot be a
// marray's elements, so SYCL_EXT_ONEAPI_COMPLEX stays undefined.
#pragma once

#include <complex>

namespace sycl::ext::oneapi::experimental {
using std::abs, std::arg, std::complex, std::conj, std::imag, std::norm, std::polar, std::real;
}
