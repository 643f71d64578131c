#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/bit_cast.hpp>

#include <sycl/detail/epilogue.hpp>
