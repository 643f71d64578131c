// A texture is a CUDA array, or a mipmapped one. Its handles are texture and surface objects.
#pragma once

#include "cuda/device.hpp"
#include "cuda/operation.hpp"

namespace sheaf::plugin::cuda {

// Creates no context.
abi::texture_limits read_texture_limits(device& gpu);

void allocate_texture(abi::device_object* owner, const abi::texture_shape* shape,
                      abi::texture_object** result);
void get_texture_level(abi::device_object* owner, abi::texture_object* mipmap, std::uint32_t level,
                       abi::texture_object** result);
void free_texture(abi::device_object* owner, abi::texture_object* texture, const abi::texture_shape* shape);
void create_texture_handle(abi::device_object* owner, const abi::texture_view* view, std::uint64_t* handle);
void destroy_texture_handle(abi::device_object* owner, std::uint64_t handle, bool is_sampled);

copy_operation translate_texture_copy(const abi::texture_copy_command& copy);

} // namespace sheaf::plugin::cuda
