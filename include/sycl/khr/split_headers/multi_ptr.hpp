#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/multi_ptr.hpp>

#include <sycl/detail/epilogue.hpp>
