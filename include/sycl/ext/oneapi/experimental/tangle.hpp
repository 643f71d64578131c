// DPC++'s header for tangle.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/ext/oneapi/experimental/non_uniform_groups.hpp>

#include <sycl/detail/epilogue.hpp>
