#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/platform.hpp>

#include <sycl/detail/epilogue.hpp>
