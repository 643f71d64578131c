// DPC++'s header for vec.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/vec.hpp>

#include <sycl/detail/epilogue.hpp>
