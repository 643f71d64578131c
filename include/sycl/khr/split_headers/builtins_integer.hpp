#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/builtins.hpp>

#include <sycl/detail/epilogue.hpp>
