// sycl_ext_oneapi_bindless_images: memory that holds pixels.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/ext/oneapi/bindless_images_descriptor.hpp>
#include <sycl/ext/oneapi/bindless_images_mem_handle.hpp>
#include <sycl/queue.hpp>

namespace sycl::ext::oneapi::experimental {

enum class image_memory_handle_type : unsigned { usm_pointer, opaque_handle };

// Its last copy frees the memory, as free_image_mem does. The pointer has no type, since every program would
// pay for another instance of std::shared_ptr.
class SHEAF_API image_mem : public sycl::detail::reference_type<image_mem, std::shared_ptr<void>> {
public:
  image_mem() noexcept;
  image_mem(const image_descriptor& descriptor, const device& target, const context& owner);
  image_mem(const image_descriptor& descriptor, const queue& target);

  // These throw errc::invalid if the object has no memory.
  image_mem_handle get_handle() const;
  const image_descriptor& get_descriptor() const;
  device get_device() const;
  context get_context() const;
  range<3> get_range() const;
  image_channel_type get_channel_type() const;
  unsigned get_num_channels() const;
  image_type get_type() const;
  image_mem_handle get_mip_level_mem_handle(unsigned level) const;
};

SHEAF_API image_mem_handle alloc_image_mem(const image_descriptor& descriptor, const device& target,
                                           const context& owner);
SHEAF_API image_mem_handle alloc_image_mem(const image_descriptor& descriptor, const queue& target);
// Waits for the device's work, as sycl::free does.
SHEAF_API void free_image_mem(image_mem_handle memory, image_type type, const device& target,
                              const context& owner);
SHEAF_API void free_image_mem(image_mem_handle memory, image_type type, const queue& target);

// The level belongs to its mipmap, and is freed with it.
SHEAF_API image_mem_handle get_mip_level_mem_handle(image_mem_handle mipmap, unsigned level,
                                                    const device& target, const context& owner);
SHEAF_API image_mem_handle get_mip_level_mem_handle(image_mem_handle mipmap, unsigned level,
                                                    const queue& target);

SHEAF_API range<3> get_image_range(image_mem_handle memory, const device& target, const context& owner);
SHEAF_API range<3> get_image_range(image_mem_handle memory, const queue& target);
SHEAF_API image_channel_type get_image_channel_type(image_mem_handle memory, const device& target,
                                                    const context& owner);
SHEAF_API image_channel_type get_image_channel_type(image_mem_handle memory, const queue& target);
SHEAF_API unsigned get_image_num_channels(image_mem_handle memory, const device& target,
                                          const context& owner);
SHEAF_API unsigned get_image_num_channels(image_mem_handle memory, const queue& target);

// Device USM, for sycl::free.
SHEAF_API void* pitched_alloc_device(std::size_t* row_pitch, std::size_t row_size, std::size_t height,
                                     unsigned element_size, const device& target, const context& owner);
SHEAF_API void* pitched_alloc_device(std::size_t* row_pitch, std::size_t row_size, std::size_t height,
                                     unsigned element_size, const queue& target);
SHEAF_API void* pitched_alloc_device(std::size_t* row_pitch, const image_descriptor& descriptor,
                                     const device& target, const context& owner);
SHEAF_API void* pitched_alloc_device(std::size_t* row_pitch, const image_descriptor& descriptor,
                                     const queue& target);

SHEAF_API sycl::detail::plain_vector<image_memory_handle_type>
get_image_memory_support(const image_descriptor& descriptor, const device& target, const context& owner);
SHEAF_API sycl::detail::plain_vector<image_memory_handle_type>
get_image_memory_support(const image_descriptor& descriptor, const queue& target);

} // namespace sycl::ext::oneapi::experimental

template <> struct std::hash<sycl::ext::oneapi::experimental::image_mem> : sycl::detail::reference_hash {};

#include <sycl/detail/epilogue.hpp>
