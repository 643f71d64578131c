// sycl_ext_oneapi_num_compute_units and sycl_ext_oneapi_max_work_group_query.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/device.hpp>
#include <sycl/id.hpp>

namespace sycl::ext::oneapi {

namespace info::device {
struct num_compute_units : sycl::detail::device_info<std::size_t, sycl::detail::device_key::compute_units> {};
} // namespace info::device

namespace experimental::info::device {
template <int Dimensions>
struct max_work_groups
    : sycl::detail::device_info<id<Dimensions>, sycl::detail::device_key::max_group_count> {};
struct max_global_work_groups
    : sycl::detail::device_info<std::size_t, sycl::detail::device_key::max_total_groups> {};
} // namespace experimental::info::device

} // namespace sycl::ext::oneapi

#include <sycl/detail/epilogue.hpp>
