// sycl_ext_oneapi_cuda_tex_cache_read
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/builtins.hpp>

namespace sycl::ext::oneapi::experimental::cuda {

// Reads global memory that the kernel never writes, through the read-only cache where there is one.
template <class T> T ldg(const T* address) { return *static_cast<const T*>(__sheaf_read_only(address)); }

} // namespace sycl::ext::oneapi::experimental::cuda

#include <sycl/detail/epilogue.hpp>
