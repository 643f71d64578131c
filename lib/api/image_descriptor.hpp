// A bindless image's descriptor and sampler, in the terms of the plugins.
#pragma once

#include <sheaf/texture.hpp>
#include <sycl/ext/oneapi/bindless_images_descriptor.hpp>
#include <sycl/ext/oneapi/bindless_images_mem_handle.hpp>
#include <sycl/ext/oneapi/bindless_images_sampler.hpp>

namespace sheaf::api {

using sycl::ext::oneapi::experimental::image_descriptor;

// False for three channels, several samples and the packed types, which no device has.
bool has_supported_format(const image_descriptor& descriptor);
// Throws errc::invalid for a descriptor that is wrong, and errc::feature_not_supported for such a format.
abi::texture_shape texture_shape_of(const image_descriptor& descriptor);

sycl::image_channel_type channel_type_of(abi::pixel_format format);
// With zeros for the dimensions that it lacks.
sycl::range<3> range_of(const abi::texture_shape& shape);

// Settles what the specification leaves open as CUDA does, so that all devices agree.
abi::texture_sampler
texture_sampler_of(const sycl::ext::oneapi::experimental::bindless_image_sampler& sampler,
                   const abi::texture_shape& shape, const abi::texture_limits& limits);

inline abi::texture_object* texture_of(sycl::ext::oneapi::experimental::image_mem_handle memory) {
  return reinterpret_cast<abi::texture_object*>(memory.raw_handle);
}

} // namespace sheaf::api
