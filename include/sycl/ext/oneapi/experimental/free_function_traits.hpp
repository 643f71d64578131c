// DPC++'s header for is_kernel and its kin.
#pragma once

#include <sycl/ext/oneapi/free_function_kernel_properties.hpp>
