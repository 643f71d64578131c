// sycl_ext_oneapi_bindless_images: the handle of memory that holds pixels.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <cstdint>

namespace sycl::ext::oneapi::experimental {

// On a CUDA device it holds a CUarray, or a CUmipmappedArray.
struct image_mem_handle {
  using raw_handle_type = std::uintptr_t;
  raw_handle_type raw_handle;
};

} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/epilogue.hpp>
