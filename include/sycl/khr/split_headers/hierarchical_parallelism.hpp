#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/hierarchical.hpp>

#include <sycl/detail/epilogue.hpp>
