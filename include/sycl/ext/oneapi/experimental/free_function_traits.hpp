// DPC++'s header for is_kernel and its kin.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/sycl.hpp>

#include <sycl/detail/epilogue.hpp>
