#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/geometric.hpp>

#include <sycl/detail/epilogue.hpp>
