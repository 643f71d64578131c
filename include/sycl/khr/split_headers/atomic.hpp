#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/atomic.hpp>

#include <sycl/detail/epilogue.hpp>
