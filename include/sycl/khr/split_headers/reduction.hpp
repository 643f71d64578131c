#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/reduction.hpp>

#include <sycl/detail/epilogue.hpp>
