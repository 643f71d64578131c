// sycl_ext_oneapi_bindless_images: the names for memory and semaphores of Vulkan and Direct3D. No device can
// import those, so each function throws errc::feature_not_supported, whatever it is given.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/image_commands.hpp>

namespace sycl {

class device;

namespace ext::oneapi::experimental {

enum class external_mem_handle_type {
  opaque_fd,
  win32_nt_handle,
  win32_nt_dx12_resource,
  dma_buf,
  win32_nt_dx11_resource
};
enum class external_semaphore_handle_type {
  opaque_fd,
  win32_nt_handle,
  win32_nt_dx12_fence,
  timeline_fd,
  timeline_win32_nt_handle
};

struct resource_fd {
  int file_descriptor;
};
struct resource_win32_handle {
  void* handle;
};
struct resource_win32_name {
  const void* name;
};

template <class Resource> struct external_mem_descriptor {
  Resource external_resource;
  external_mem_handle_type handle_type;
  std::size_t size_in_bytes;
};
template <class Resource> struct external_semaphore_descriptor {
  Resource external_resource;
  external_semaphore_handle_type handle_type;
};

struct external_mem {
  using raw_handle_type = void*;
  raw_handle_type raw_handle;
};
struct external_semaphore {
  using raw_handle_type = void*;
  raw_handle_type raw_handle;
  external_semaphore_handle_type handle_type;
};

inline bool supports_importing_handle_type(external_mem_handle_type /*type*/, const device& /*target*/) {
  return false;
}

template <class Resource, class... Rest>
external_mem import_external_memory(external_mem_descriptor<Resource> /*memory*/, const Rest&... /*rest*/) {
  sycl::detail::refuse_external_memory("import_external_memory");
}
template <class... Rest>
image_mem_handle map_external_image_memory(external_mem /*memory*/, const Rest&... /*rest*/) {
  sycl::detail::refuse_external_memory("map_external_image_memory");
}
template <class... Rest> void* map_external_linear_memory(external_mem /*memory*/, const Rest&... /*rest*/) {
  sycl::detail::refuse_external_memory("map_external_linear_memory");
}
template <class... Rest>
void unmap_external_image_memory(image_mem_handle /*memory*/, const Rest&... /*rest*/) {
  sycl::detail::refuse_external_memory("unmap_external_image_memory");
}
template <class... Rest> void unmap_external_linear_memory(void* /*memory*/, const Rest&... /*rest*/) {
  sycl::detail::refuse_external_memory("unmap_external_linear_memory");
}
template <class... Rest> void release_external_memory(external_mem /*memory*/, const Rest&... /*rest*/) {
  sycl::detail::refuse_external_memory("release_external_memory");
}

template <class Resource, class... Rest>
external_semaphore import_external_semaphore(external_semaphore_descriptor<Resource> /*semaphore*/,
                                             const Rest&... /*rest*/) {
  sycl::detail::refuse_external_semaphore("import_external_semaphore");
}
template <class... Rest>
void release_external_semaphore(external_semaphore /*semaphore*/, const Rest&... /*rest*/) {
  sycl::detail::refuse_external_semaphore("release_external_semaphore");
}

} // namespace ext::oneapi::experimental
} // namespace sycl

#include <sycl/detail/epilogue.hpp>
