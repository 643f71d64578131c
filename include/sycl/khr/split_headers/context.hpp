#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/context.hpp>

#include <sycl/detail/epilogue.hpp>
