// Allocation in the order of a queue or a graph. The address is known at once; the memory may be used by
// the commands that come after the allocation and before its async_free.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/ext/oneapi/experimental/async_alloc/memory_pool.hpp>

#define SYCL_EXT_ONEAPI_ASYNC_MEMORY_ALLOC 1

namespace sycl::ext::oneapi::experimental {

// These throw errc::memory_allocation if there is no room.
SHEAF_API void* async_malloc(handler& group, usm::alloc kind, std::size_t size);
SHEAF_API void* async_malloc_from_pool(handler& group, std::size_t size, const memory_pool& pool);
SHEAF_API void async_free(handler& group, void* address);

inline void* async_malloc(queue target, usm::alloc kind, std::size_t size) {
  void* address = nullptr;
  target.submit([&](handler& group) { address = async_malloc(group, kind, size); });
  return address;
}

inline void* async_malloc_from_pool(queue target, std::size_t size, const memory_pool& pool) {
  void* address = nullptr;
  target.submit([&](handler& group) { address = async_malloc_from_pool(group, size, pool); });
  return address;
}

inline void async_free(queue target, void* address) {
  target.submit([&](handler& group) { async_free(group, address); });
}

} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/epilogue.hpp>
