// How many work-groups an nd_range may have.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/device.hpp>

namespace sycl::khr::info::device {

template <int Dimensions = 3>
struct max_work_group_range
    : sycl::detail::device_info<range<Dimensions>, sycl::detail::device_key::max_group_count> {};
struct max_work_group_range_size
    : sycl::detail::device_info<std::size_t, sycl::detail::device_key::max_total_groups> {};

} // namespace sycl::khr::info::device

#include <sycl/detail/epilogue.hpp>
