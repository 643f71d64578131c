// sycl_ext_oneapi_bindless_images: a device's limits.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/info/device.hpp>

namespace sycl::ext::oneapi::experimental::info::device {

struct image_row_pitch_align
    : sycl::detail::device_info<std::uint32_t, sycl::detail::device_key::image_pitch_alignment> {};
struct max_image_linear_width
    : sycl::detail::device_info<std::size_t, sycl::detail::device_key::pitched_image_width> {};
struct max_image_linear_height
    : sycl::detail::device_info<std::size_t, sycl::detail::device_key::pitched_image_height> {};
struct max_image_linear_row_pitch
    : sycl::detail::device_info<std::size_t, sycl::detail::device_key::image_pitch> {};
struct mipmap_max_anisotropy : sycl::detail::device_info<float, sycl::detail::device_key::anisotropy> {};

} // namespace sycl::ext::oneapi::experimental::info::device

#include <sycl/detail/epilogue.hpp>
