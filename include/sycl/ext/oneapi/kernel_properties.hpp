// The newer path of sycl_ext_oneapi_kernel_properties.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/ext/oneapi/kernel_properties/properties.hpp>

#include <sycl/detail/epilogue.hpp>
