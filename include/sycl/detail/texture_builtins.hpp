// The builtins through which device code reaches a GPU's texture units. They may be called only where
// __sheaf_has(device_feature::texture_units). The first two arguments of each are constants.
#pragma once

#include <cstdint>

namespace sycl::detail {

// A layer's number is the last coordinate. A cube is sampled by a direction.
enum class texture_form : std::uint32_t { line, plane, volume, layered_line, layered_plane, cube };
enum class texel_type : std::uint32_t { real, signed_integer, unsigned_integer };

// Four channels of 32 bits; or the bytes of a pixel, from the first word on.
using texel_words = std::uint32_t __attribute__((vector_size(16)));

} // namespace sycl::detail

extern "C" {

inline sycl::detail::texel_words __sheaf_texture_fetch(sycl::detail::texture_form, sycl::detail::texel_type,
                                                       std::uint64_t /*handle*/, int /*x*/, int /*y*/,
                                                       int /*z*/) noexcept {
  __builtin_trap();
}
inline sycl::detail::texel_words __sheaf_texture_sample(sycl::detail::texture_form, sycl::detail::texel_type,
                                                        std::uint64_t /*handle*/, float /*x*/, float /*y*/,
                                                        float /*z*/, int /*layer*/) noexcept {
  __builtin_trap();
}
inline sycl::detail::texel_words __sheaf_texture_level(sycl::detail::texture_form, sycl::detail::texel_type,
                                                       std::uint64_t /*handle*/, float /*x*/, float /*y*/,
                                                       float /*z*/, float /*level*/) noexcept {
  __builtin_trap();
}
// After the position come its changes from one item to the next, in two directions.
inline sycl::detail::texel_words __sheaf_texture_gradient(sycl::detail::texture_form,
                                                          sycl::detail::texel_type, std::uint64_t /*handle*/,
                                                          float /*x*/, float /*y*/, float /*z*/, float, float,
                                                          float, float, float, float) noexcept {
  __builtin_trap();
}
// One channel of the four pixels that a linear filter would blend.
inline sycl::detail::texel_words __sheaf_texture_gather(std::uint32_t /*channel*/, sycl::detail::texel_type,
                                                        std::uint64_t /*handle*/, float /*x*/,
                                                        float /*y*/) noexcept {
  __builtin_trap();
}

// Pixels of `size` bytes, as they are stored. Outside the image a load gives zeros and a store does nothing.
inline sycl::detail::texel_words __sheaf_surface_load(sycl::detail::texture_form, std::uint32_t /*size*/,
                                                      std::uint64_t /*handle*/, int /*x*/, int /*y*/,
                                                      int /*z*/) noexcept {
  __builtin_trap();
}
inline void __sheaf_surface_store(sycl::detail::texture_form, std::uint32_t /*size*/,
                                  std::uint64_t /*handle*/, int /*x*/, int /*y*/, int /*z*/,
                                  sycl::detail::texel_words) noexcept {
  __builtin_trap();
}
}
