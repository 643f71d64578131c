// sycl_ext_oneapi_matrix: small matrices that a sub-group holds and multiplies together.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/ext/oneapi/matrix/matrix-unified.hpp>
#include <sycl/ext/oneapi/matrix/static-query-use.hpp>

#include <sycl/detail/epilogue.hpp>
