// DPC++'s header for 2-D copies.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/queue.hpp>

#include <sycl/detail/epilogue.hpp>
