// Textures are rows in ordinary memory, which kernels sample in software.
#pragma once

#include <sheaf/plugin.hpp>

namespace sheaf::plugin::cpu {

abi::texture_limits software_texture_limits();

void allocate_texture(abi::device_object* owner, const abi::texture_shape* shape,
                      abi::texture_object** result);
void get_texture_level(abi::device_object* owner, abi::texture_object* mipmap, std::uint32_t level,
                       abi::texture_object** result);
void free_texture(abi::device_object* owner, abi::texture_object* texture, const abi::texture_shape* shape);
void create_texture_handle(abi::device_object* owner, const abi::texture_view* view, std::uint64_t* handle);
void destroy_texture_handle(abi::device_object* owner, std::uint64_t handle, bool is_sampled);

abi::copy_command as_plain_copy(const abi::texture_copy_command& copy);

} // namespace sheaf::plugin::cpu
