// DPC++'s header for use_root_sync.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/ext/oneapi/experimental/root_group.hpp>

#include <sycl/detail/epilogue.hpp>
