// oneMKL's SYCL interface, by oneMath.
#pragma once

#include <oneapi/math.hpp>
#include <oneapi/mkl/blas.hpp>
