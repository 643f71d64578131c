#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/ext/oneapi/experimental/annotated_usm/alloc_base.hpp>

#include <sycl/detail/epilogue.hpp>
