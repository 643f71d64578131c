// The register of textures and their handles, which keeps what is not or no longer one from the plugins.
// The callers see to it that no work uses what they free or destroy.
#pragma once

#include "backend/device.hpp"

namespace sheaf::memory {

// Throws errc::memory_allocation.
abi::texture_object* allocate_texture(backend::device& device, const abi::texture_shape& shape);
void free_texture(backend::device& device, abi::texture_object* texture);

// These throw `code`, or errc::invalid, unless the texture is one of the device's.
abi::texture_shape shape_of(const backend::device& device, abi::texture_object* texture,
                            sycl::errc code = sycl::errc::invalid);
abi::texture_object* level_of(const backend::device& device, abi::texture_object* mipmap,
                              std::uint32_t level);

// Throws errc::runtime.
std::uint64_t create_texture_handle(const backend::device& device, const abi::texture_view& view);
void destroy_texture_handle(const backend::device& device, std::uint64_t handle, bool is_sampled);

} // namespace sheaf::memory
