// DPC++ declares the properties of a pool in a header of their own.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/ext/oneapi/experimental/async_alloc/memory_pool.hpp>

#include <sycl/detail/epilogue.hpp>
