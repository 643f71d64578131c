// DPC++'s header for half.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/half.hpp>

#include <sycl/detail/epilogue.hpp>
