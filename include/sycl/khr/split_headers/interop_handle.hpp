#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/interop_handle.hpp>

#include <sycl/detail/epilogue.hpp>
