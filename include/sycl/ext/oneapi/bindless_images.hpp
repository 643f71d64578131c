// sycl_ext_oneapi_bindless_images: handles, and what kernels do with them. See doc/images.md.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/aliases.hpp>
#include <sycl/detail/texture_access.hpp>
#include <sycl/ext/oneapi/bindless_images_interop.hpp>
#include <sycl/ext/oneapi/bindless_images_memory.hpp>
#include <sycl/ext/oneapi/bindless_images_sampler.hpp>
#include <sycl/ext/oneapi/experimental/bindless_image_info.hpp>

namespace sycl::detail {
SHEAF_API bool supports_image_handle(bool is_sampled,
                                     const ext::oneapi::experimental::image_descriptor& descriptor,
                                     ext::oneapi::experimental::image_memory_handle_type memory,
                                     const device& target);
} // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

struct unsampled_image_handle {
  using raw_image_handle_type = std::uint64_t;
  unsampled_image_handle() = default;
  unsampled_image_handle(raw_image_handle_type raw) noexcept : raw_handle(raw) {}

  raw_image_handle_type raw_handle = 0;
};

struct sampled_image_handle {
  using raw_image_handle_type = std::uint64_t;
  sampled_image_handle() = default;
  sampled_image_handle(raw_image_handle_type raw) noexcept : raw_handle(raw) {}

  raw_image_handle_type raw_handle = 0;
};

SHEAF_API unsampled_image_handle create_image(image_mem_handle memory, const image_descriptor& descriptor,
                                              const device& target, const context& owner);
SHEAF_API unsampled_image_handle create_image(image_mem_handle memory, const image_descriptor& descriptor,
                                              const queue& target);
SHEAF_API unsampled_image_handle create_image(const image_mem& memory, const image_descriptor& descriptor,
                                              const device& target, const context& owner);
SHEAF_API unsampled_image_handle create_image(const image_mem& memory, const image_descriptor& descriptor,
                                              const queue& target);
SHEAF_API sampled_image_handle create_image(image_mem_handle memory, const bindless_image_sampler& sampler,
                                            const image_descriptor& descriptor, const device& target,
                                            const context& owner);
SHEAF_API sampled_image_handle create_image(image_mem_handle memory, const bindless_image_sampler& sampler,
                                            const image_descriptor& descriptor, const queue& target);
SHEAF_API sampled_image_handle create_image(const image_mem& memory, const bindless_image_sampler& sampler,
                                            const image_descriptor& descriptor, const device& target,
                                            const context& owner);
SHEAF_API sampled_image_handle create_image(const image_mem& memory, const bindless_image_sampler& sampler,
                                            const image_descriptor& descriptor, const queue& target);
// Over USM. A 1-D image's pitch is ignored.
SHEAF_API sampled_image_handle create_image(const void* address, std::size_t row_pitch,
                                            const bindless_image_sampler& sampler,
                                            const image_descriptor& descriptor, const device& target,
                                            const context& owner);
SHEAF_API sampled_image_handle create_image(const void* address, std::size_t row_pitch,
                                            const bindless_image_sampler& sampler,
                                            const image_descriptor& descriptor, const queue& target);

// The specification puts the descriptor before the sampler, and DPC++'s headers after it.
template <class Memory, class... Where>
sampled_image_handle create_image(const Memory& memory, const image_descriptor& descriptor,
                                  const bindless_image_sampler& sampler, const Where&... where) {
  return experimental::create_image(memory, sampler, descriptor, where...);
}
template <class... Where>
sampled_image_handle create_image(const void* address, std::size_t row_pitch,
                                  const image_descriptor& descriptor, const bindless_image_sampler& sampler,
                                  const Where&... where) {
  return experimental::create_image(address, row_pitch, sampler, descriptor, where...);
}

// These wait for the device's work, as sycl::free does.
SHEAF_API void destroy_image_handle(unsampled_image_handle& image, const device& target,
                                    const context& owner);
SHEAF_API void destroy_image_handle(unsampled_image_handle& image, const queue& target);
SHEAF_API void destroy_image_handle(sampled_image_handle& image, const device& target, const context& owner);
SHEAF_API void destroy_image_handle(sampled_image_handle& image, const queue& target);

template <class Handle>
bool is_image_handle_supported(const image_descriptor& descriptor, image_memory_handle_type memory,
                               const device& target, const context& /*owner*/) {
  static_assert(std::is_same_v<Handle, sampled_image_handle> ||
                    std::is_same_v<Handle, unsampled_image_handle>,
                "ask about sampled_image_handle or unsampled_image_handle");
  return sycl::detail::supports_image_handle(std::is_same_v<Handle, sampled_image_handle>, descriptor, memory,
                                             target);
}
template <class Handle>
bool is_image_handle_supported(const image_descriptor& descriptor, image_memory_handle_type memory,
                               const queue& target) {
  return experimental::is_image_handle_supported<Handle>(descriptor, memory, target.get_device(),
                                                         target.get_context());
}

template <class DataT, class HintT = DataT, class CoordT>
DataT fetch_image(const unsampled_image_handle& image, const CoordT& where) {
  return sycl::detail::read_surface<DataT, HintT, sycl::detail::form_of<CoordT>()>(
      image.raw_handle, sycl::detail::point_of<int>(where));
}
template <class DataT, class HintT = DataT, class CoordT>
DataT fetch_image(const sampled_image_handle& image, const CoordT& where) {
  return sycl::detail::fetch_texel<DataT, HintT, sycl::detail::form_of<CoordT>()>(
      image.raw_handle, sycl::detail::point_of<int>(where));
}
template <class DataT, class HintT = DataT, class CoordT>
DataT sample_image(const sampled_image_handle& image, const CoordT& where) {
  return sycl::detail::sample_texels<DataT, HintT, sycl::detail::form_of<CoordT>()>(
      image.raw_handle, sycl::detail::point_of<float>(where));
}
template <class DataT, class CoordT>
void write_image(unsampled_image_handle image, const CoordT& where, const DataT& colour) {
  sycl::detail::write_surface<sycl::detail::form_of<CoordT>()>(image.raw_handle,
                                                               sycl::detail::point_of<int>(where), colour);
}

template <class DataT, class HintT = DataT, class CoordT>
DataT fetch_image_array(const unsampled_image_handle& image, const CoordT& where, unsigned layer) {
  return sycl::detail::read_surface<DataT, HintT, sycl::detail::form_of<CoordT, true>()>(
      image.raw_handle, sycl::detail::point_of(where, static_cast<int>(layer)));
}
template <class DataT, class HintT = DataT, class CoordT>
DataT fetch_image_array(const sampled_image_handle& image, const CoordT& where, unsigned layer) {
  return sycl::detail::fetch_texel<DataT, HintT, sycl::detail::form_of<CoordT, true>()>(
      image.raw_handle, sycl::detail::point_of(where, static_cast<int>(layer)));
}
template <class DataT, class HintT = DataT, class CoordT>
DataT sample_image_array(const sampled_image_handle& image, const CoordT& where, unsigned layer) {
  return sycl::detail::sample_texels<DataT, HintT, sycl::detail::form_of<CoordT, true>()>(
      image.raw_handle, sycl::detail::point_of<float>(where), static_cast<int>(layer));
}
template <class DataT, class CoordT>
void write_image_array(unsampled_image_handle image, const CoordT& where, unsigned layer,
                       const DataT& colour) {
  sycl::detail::write_surface<sycl::detail::form_of<CoordT, true>()>(
      image.raw_handle, sycl::detail::point_of(where, static_cast<int>(layer)), colour);
}

// Here and below the coordinates' type is a parameter only so that no vec is instantiated without a use.
template <class DataT, class HintT = DataT, class CoordT = vec<int, 2>>
DataT fetch_cubemap(const unsampled_image_handle& image, const std::common_type_t<CoordT>& where,
                    unsigned face) {
  return experimental::fetch_image_array<DataT, HintT>(image, where, face);
}
template <class DataT, class CoordT = vec<int, 2>>
void write_cubemap(unsampled_image_handle image, const std::common_type_t<CoordT>& where, int face,
                   const DataT& colour) {
  experimental::write_image_array(image, where, static_cast<unsigned>(face), colour);
}
template <class DataT, class HintT = DataT, class CoordT = vec<float, 3>>
DataT sample_cubemap(const sampled_image_handle& image, const std::common_type_t<CoordT>& direction) {
  return sycl::detail::sample_texels<DataT, HintT, sycl::detail::texture_form::cube>(
      image.raw_handle, sycl::detail::point_of<float>(direction));
}

template <class DataT, class CoordT = vec<float, 2>>
DataT gather_image(const sampled_image_handle& image, const std::common_type_t<CoordT>& where,
                   unsigned channel) {
  return sycl::detail::gather_texels<DataT>(image.raw_handle, sycl::detail::point_of<float>(where),
                                            channel % 4);
}

template <class DataT, class HintT = DataT, class CoordT>
DataT sample_mipmap(const sampled_image_handle& image, const CoordT& where, float level) {
  return sycl::detail::sample_at_level<DataT, HintT, sycl::detail::form_of<CoordT>()>(
      image.raw_handle, sycl::detail::point_of<float>(where), level);
}
template <class DataT, class HintT = DataT, class CoordT>
DataT sample_mipmap(const sampled_image_handle& image, const CoordT& where, const CoordT& along_x,
                    const CoordT& along_y) {
  return sycl::detail::sample_by_gradients<DataT, HintT, sycl::detail::form_of<CoordT>()>(
      image.raw_handle, sycl::detail::point_of<float>(where), sycl::detail::point_of<float>(along_x),
      sycl::detail::point_of<float>(along_y));
}

} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/epilogue.hpp>
