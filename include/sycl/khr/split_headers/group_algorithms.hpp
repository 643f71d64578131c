#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/group_algorithm.hpp>

#include <sycl/detail/epilogue.hpp>
