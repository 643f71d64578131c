// sycl_khr_work_item_queries
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/ext/oneapi/free_function_queries.hpp>

namespace sycl::khr {

using ext::oneapi::experimental::this_group;
using ext::oneapi::experimental::this_nd_item;
using ext::oneapi::experimental::this_sub_group;

} // namespace sycl::khr

#include <sycl/detail/epilogue.hpp>
