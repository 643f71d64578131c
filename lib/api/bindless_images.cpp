#include <sycl/ext/oneapi/bindless_images.hpp>
#include <sycl/usm.hpp>

#include "api/device_in_context.hpp"
#include "api/image_descriptor.hpp"
#include "memory/texture_limits.hpp"
#include "memory/textures.hpp"
#include "memory/usm.hpp"
#include "sched/stream.hpp"
#include "support/arithmetic.hpp"
#include "support/log.hpp"

namespace sheaf::api {

namespace bindless = sycl::ext::oneapi::experimental;

namespace {

struct owned_image_memory {
  owned_image_memory(const image_descriptor& descriptor, const sycl::device& device,
                     const sycl::context& context)
      : descriptor(descriptor), device(device), context(context),
        handle(bindless::alloc_image_mem(descriptor, device, context)) {}
  owned_image_memory(const owned_image_memory&) = delete;
  owned_image_memory& operator=(const owned_image_memory&) = delete;
  ~owned_image_memory() {
    try {
      bindless::free_image_mem(handle, descriptor.type, device, context);
    } catch (const sycl::exception& error) {
      log("an image_mem keeps its memory: {}", error.what());
    }
  }

  const image_descriptor descriptor;
  const sycl::device device;
  const sycl::context context;
  const bindless::image_mem_handle handle;
};

// Rows that start on a cache line, on a device that asks for less.
constexpr std::uint32_t least_row_alignment = 64;

backend::device& device_with_images(const sycl::device& target, const sycl::context& owner) {
  backend::device& found = device_in_context(target, owner);
  found.require(sycl::aspect::ext_oneapi_bindless_images, "a bindless image");
  return found;
}

const owned_image_memory& memory_of(const bindless::image_mem& image) {
  if (sycl::detail::impl_of(image) == nullptr)
    fail(errc::invalid, "the image_mem is default-constructed or moved from, so has no memory");
  return *static_cast<const owned_image_memory*>(sycl::detail::impl_of(image).get());
}

abi::texture_shape stored_shape(bindless::image_mem_handle memory, const sycl::device& target,
                                const sycl::context& owner) {
  return memory::shape_of(device_with_images(target, owner), texture_of(memory));
}

// The descriptor may differ from the memory's only in whether its integers are normalized.
abi::texture_view view_of(const backend::device& device, bindless::image_mem_handle memory,
                          const image_descriptor& descriptor) {
  abi::texture_shape stored = memory::shape_of(device, texture_of(memory), errc::runtime);
  const abi::texture_shape given = texture_shape_of(descriptor);
  const auto storage = [](abi::pixel_format format) {
    return std::tuple(format.kind == abi::channel_kind::real, format.is_signed(), format.channel_size,
                      format.channels);
  };
  if (!std::ranges::equal(given.extent, stored.extent))
    fail(errc::runtime, "the descriptor has {}, but its memory has {}", memory::shape_text(given),
         memory::shape_text(stored));
  if (storage(given.format) != storage(stored.format))
    fail(errc::runtime, "the descriptor's number or type of channels is not that of its memory");
  stored.format = given.format;
  return {stored, texture_of(memory), nullptr, 0, nullptr};
}

std::uint64_t create_sampled(const backend::device& device, abi::texture_view view,
                             const bindless::bindless_image_sampler& given) {
  const abi::texture_sampler sampler = texture_sampler_of(given, view.shape, device.info().textures);
  view.sampler = &sampler;
  return memory::create_texture_handle(device, view);
}

// After a failed wait, which the queue's handler hears of, work may still use what was to be freed. It is
// leaked.
bool can_release_on(const backend::device& device) {
  return !backend::is_forked_child() && sched::stream::finish_all(&device.plugin());
}

void destroy_handle(std::uint64_t handle, bool is_sampled, const sycl::device& target,
                    const sycl::context& owner) {
  const backend::device& device = device_with_images(target, owner);
  if (handle != 0 && can_release_on(device)) memory::destroy_texture_handle(device, handle, is_sampled);
}

} // namespace
} // namespace sheaf::api

namespace sycl::detail {

void refuse_pixels_on_host() {
  sheaf::fail(errc::feature_not_supported,
              "only kernels can read or write a bindless image; the host copies it with ext_oneapi_copy");
}

void refuse_external_memory(const char* function) {
  sheaf::fail(errc::feature_not_supported,
              "{} needs aspect::ext_oneapi_external_memory_import; no device can share memory with Vulkan or "
              "Direct3D",
              function);
}

void refuse_external_semaphore(const char* function) {
  sheaf::fail(errc::feature_not_supported,
              "{} needs aspect::ext_oneapi_external_semaphore_import; no device can share semaphores with "
              "Vulkan or Direct3D",
              function);
}

bool supports_image_handle(bool is_sampled, const sheaf::api::image_descriptor& descriptor,
                           ext::oneapi::experimental::image_memory_handle_type memory, const device& target) {
  if (!target.has(aspect::ext_oneapi_bindless_images) || !sheaf::api::has_supported_format(descriptor))
    return false;
  const sheaf::backend::device& asked = *impl_of(target);
  const sheaf::abi::texture_shape shape = sheaf::api::texture_shape_of(descriptor);
  if (memory == ext::oneapi::experimental::image_memory_handle_type::usm_pointer)
    return is_sampled && sheaf::memory::obstacle_to_rows(asked, shape).empty();
  return sheaf::memory::obstacle_to_texture(asked, shape).empty() &&
         (is_sampled || sheaf::memory::obstacle_to_surface(asked, shape).empty());
}

} // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

using sheaf::api::device_with_images;
using sheaf::api::memory_of;
using sheaf::api::stored_shape;
using sheaf::api::texture_of;
using sheaf::api::texture_shape_of;

image_mem::image_mem() noexcept : reference_type(nullptr) {}

image_mem::image_mem(const image_descriptor& descriptor, const device& target, const context& owner)
    : reference_type(std::make_shared<sheaf::api::owned_image_memory>(descriptor, target, owner)) {}

image_mem_handle image_mem::get_handle() const { return memory_of(*this).handle; }
const image_descriptor& image_mem::get_descriptor() const { return memory_of(*this).descriptor; }
device image_mem::get_device() const { return memory_of(*this).device; }
context image_mem::get_context() const { return memory_of(*this).context; }
range<3> image_mem::get_range() const { return get_image_range(get_handle(), get_device(), get_context()); }
image_channel_type image_mem::get_channel_type() const { return get_descriptor().channel_type; }
unsigned image_mem::get_num_channels() const { return get_descriptor().num_channels; }
image_type image_mem::get_type() const { return get_descriptor().type; }

image_mem_handle image_mem::get_mip_level_mem_handle(unsigned level) const {
  return experimental::get_mip_level_mem_handle(get_handle(), level, get_device(), get_context());
}

image_mem_handle alloc_image_mem(const image_descriptor& descriptor, const device& target,
                                 const context& owner) {
  return {reinterpret_cast<std::uintptr_t>(
      sheaf::memory::allocate_texture(device_with_images(target, owner), texture_shape_of(descriptor)))};
}

// The register knows the type.
void free_image_mem(image_mem_handle memory, image_type /*type*/, const device& target,
                    const context& owner) {
  sheaf::backend::device& holder = device_with_images(target, owner);
  if (memory.raw_handle != 0 && sheaf::api::can_release_on(holder))
    sheaf::memory::free_texture(holder, texture_of(memory));
}

image_mem_handle get_mip_level_mem_handle(image_mem_handle mipmap, unsigned level, const device& target,
                                          const context& owner) {
  return {reinterpret_cast<std::uintptr_t>(
      sheaf::memory::level_of(device_with_images(target, owner), texture_of(mipmap), level))};
}

range<3> get_image_range(image_mem_handle memory, const device& target, const context& owner) {
  return sheaf::api::range_of(stored_shape(memory, target, owner));
}

image_channel_type get_image_channel_type(image_mem_handle memory, const device& target,
                                          const context& owner) {
  return sheaf::api::channel_type_of(stored_shape(memory, target, owner).format);
}

unsigned get_image_num_channels(image_mem_handle memory, const device& target, const context& owner) {
  return stored_shape(memory, target, owner).format.channels;
}

// Each row could start an image of its own.
void* pitched_alloc_device(std::size_t* row_pitch, std::size_t row_size, std::size_t height,
                           unsigned /*element_size*/, const device& target, const context& owner) {
  const sheaf::backend::device& holder = device_with_images(target, owner);
  if (row_pitch == nullptr)
    sheaf::fail(errc::invalid, "pitched_alloc_device cannot store the pitch at a null pointer");
  const std::size_t alignment =
      std::max(holder.info().textures.address_alignment, sheaf::api::least_row_alignment);
  const std::size_t pitch = sheaf::round_up(row_size, alignment); // zero if it overflows
  void* rows = aligned_alloc_device(alignment, sheaf::saturated_product({pitch, height}), target, owner);
  if (rows == nullptr)
    sheaf::fail(errc::memory_allocation,
                "cannot allocate {} rows of {} bytes on {}, which has {} bytes in all", height, row_size,
                holder.name(), holder.info().global_memory_size);
  *row_pitch = pitch;
  return rows;
}

void* pitched_alloc_device(std::size_t* row_pitch, const image_descriptor& descriptor, const device& target,
                           const context& owner) {
  const sheaf::abi::texture_shape shape = texture_shape_of(descriptor);
  return pitched_alloc_device(row_pitch, sheaf::saturated_product({shape.extent[0], shape.format.size()}),
                              sheaf::saturated_product({shape.extent[1], shape.extent[2]}),
                              shape.format.size(), target, owner);
}

std::vector<image_memory_handle_type>
get_image_memory_support(const image_descriptor& descriptor, const device& target, const context& /*owner*/) {
  std::vector<image_memory_handle_type> supported;
  for (const auto each : {image_memory_handle_type::usm_pointer, image_memory_handle_type::opaque_handle})
    if (sycl::detail::supports_image_handle(true, descriptor, each, target)) supported.push_back(each);
  return supported;
}

unsampled_image_handle create_image(image_mem_handle memory, const image_descriptor& descriptor,
                                    const device& target, const context& owner) {
  const sheaf::backend::device& holder = device_with_images(target, owner);
  return sheaf::memory::create_texture_handle(holder, sheaf::api::view_of(holder, memory, descriptor));
}

unsampled_image_handle create_image(const image_mem& memory, const image_descriptor& descriptor,
                                    const device& target, const context& owner) {
  return create_image(memory.get_handle(), descriptor, target, owner);
}

sampled_image_handle create_image(image_mem_handle memory, const bindless_image_sampler& sampler,
                                  const image_descriptor& descriptor, const device& target,
                                  const context& owner) {
  const sheaf::backend::device& holder = device_with_images(target, owner);
  return sheaf::api::create_sampled(holder, sheaf::api::view_of(holder, memory, descriptor), sampler);
}

sampled_image_handle create_image(const image_mem& memory, const bindless_image_sampler& sampler,
                                  const image_descriptor& descriptor, const device& target,
                                  const context& owner) {
  return create_image(memory.get_handle(), sampler, descriptor, target, owner);
}

sampled_image_handle create_image(const void* address, std::size_t row_pitch,
                                  const bindless_image_sampler& sampler, const image_descriptor& descriptor,
                                  const device& target, const context& owner) {
  const sheaf::backend::device& holder = device_with_images(target, owner);
  if (!sheaf::memory::find_usm(address, sycl::detail::impl_of(owner)))
    sheaf::fail(errc::runtime, "cannot create an image at {}, which is no USM of this context", address);
  const sheaf::abi::texture_shape shape = texture_shape_of(descriptor);
  if (row_pitch == 0) row_pitch = descriptor.row_pitch;
  if (shape.dimensions == 1) row_pitch = shape.extent[0] * shape.format.size();
  return sheaf::api::create_sampled(holder, {shape, nullptr, const_cast<void*>(address), row_pitch, nullptr},
                                    sampler);
}

void destroy_image_handle(unsampled_image_handle& image, const device& target, const context& owner) {
  sheaf::api::destroy_handle(image.raw_handle, false, target, owner);
}

void destroy_image_handle(sampled_image_handle& image, const device& target, const context& owner) {
  sheaf::api::destroy_handle(image.raw_handle, true, target, owner);
}

// The forms for a queue.

image_mem::image_mem(const image_descriptor& descriptor, const queue& target)
    : image_mem(descriptor, target.get_device(), target.get_context()) {}

image_mem_handle alloc_image_mem(const image_descriptor& descriptor, const queue& target) {
  return alloc_image_mem(descriptor, target.get_device(), target.get_context());
}

void free_image_mem(image_mem_handle memory, image_type type, const queue& target) {
  free_image_mem(memory, type, target.get_device(), target.get_context());
}

image_mem_handle get_mip_level_mem_handle(image_mem_handle mipmap, unsigned level, const queue& target) {
  return get_mip_level_mem_handle(mipmap, level, target.get_device(), target.get_context());
}

range<3> get_image_range(image_mem_handle memory, const queue& target) {
  return get_image_range(memory, target.get_device(), target.get_context());
}

image_channel_type get_image_channel_type(image_mem_handle memory, const queue& target) {
  return get_image_channel_type(memory, target.get_device(), target.get_context());
}

unsigned get_image_num_channels(image_mem_handle memory, const queue& target) {
  return get_image_num_channels(memory, target.get_device(), target.get_context());
}

void* pitched_alloc_device(std::size_t* row_pitch, std::size_t row_size, std::size_t height,
                           unsigned element_size, const queue& target) {
  return pitched_alloc_device(row_pitch, row_size, height, element_size, target.get_device(),
                              target.get_context());
}

void* pitched_alloc_device(std::size_t* row_pitch, const image_descriptor& descriptor, const queue& target) {
  return pitched_alloc_device(row_pitch, descriptor, target.get_device(), target.get_context());
}

std::vector<image_memory_handle_type> get_image_memory_support(const image_descriptor& descriptor,
                                                               const queue& target) {
  return get_image_memory_support(descriptor, target.get_device(), target.get_context());
}

unsampled_image_handle create_image(image_mem_handle memory, const image_descriptor& descriptor,
                                    const queue& target) {
  return create_image(memory, descriptor, target.get_device(), target.get_context());
}

unsampled_image_handle create_image(const image_mem& memory, const image_descriptor& descriptor,
                                    const queue& target) {
  return create_image(memory, descriptor, target.get_device(), target.get_context());
}

sampled_image_handle create_image(image_mem_handle memory, const bindless_image_sampler& sampler,
                                  const image_descriptor& descriptor, const queue& target) {
  return create_image(memory, sampler, descriptor, target.get_device(), target.get_context());
}

sampled_image_handle create_image(const image_mem& memory, const bindless_image_sampler& sampler,
                                  const image_descriptor& descriptor, const queue& target) {
  return create_image(memory, sampler, descriptor, target.get_device(), target.get_context());
}

sampled_image_handle create_image(const void* address, std::size_t row_pitch,
                                  const bindless_image_sampler& sampler, const image_descriptor& descriptor,
                                  const queue& target) {
  return create_image(address, row_pitch, sampler, descriptor, target.get_device(), target.get_context());
}

void destroy_image_handle(unsampled_image_handle& image, const queue& target) {
  destroy_image_handle(image, target.get_device(), target.get_context());
}

void destroy_image_handle(sampled_image_handle& image, const queue& target) {
  destroy_image_handle(image, target.get_device(), target.get_context());
}

} // namespace sycl::ext::oneapi::experimental
