// oneMKL's BLAS, by oneMath.
#pragma once

#include <oneapi/math/blas.hpp>

namespace oneapi::mkl {
using namespace math;
}

// oneMKL's routines are column-major unless a namespace says otherwise.
namespace oneapi::math::blas {
using namespace column_major;
}
