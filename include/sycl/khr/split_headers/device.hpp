#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/device.hpp>

#include <sycl/detail/epilogue.hpp>
