// DPC++'s header for group_barrier.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/group.hpp>

#include <sycl/detail/epilogue.hpp>
