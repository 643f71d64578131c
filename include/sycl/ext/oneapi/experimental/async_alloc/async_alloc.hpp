// Allocation in the order of a queue or a graph. The address is known at once; the memory may be used by
// the commands that come after the allocation and before its async_free.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/on_use.hpp>
#include <sycl/ext/oneapi/experimental/async_alloc/memory_pool.hpp>

namespace sycl::ext::oneapi::experimental {

// These throw errc::memory_allocation if there is no room.
SHEAF_API void* async_malloc(handler& commands, usm::alloc kind, std::size_t size);
SHEAF_API void* async_malloc_from_pool(handler& commands, std::size_t size, const memory_pool& pool);
SHEAF_API void async_free(handler& commands, void* address);

SHEAF_ON_USE void* async_malloc(queue target, usm::alloc kind, std::size_t size) {
  void* address = nullptr;
  target.submit([&](handler& commands) { address = async_malloc(commands, kind, size); });
  return address;
}

SHEAF_ON_USE void* async_malloc_from_pool(queue target, std::size_t size, const memory_pool& pool) {
  void* address = nullptr;
  target.submit([&](handler& commands) { address = async_malloc_from_pool(commands, size, pool); });
  return address;
}

SHEAF_ON_USE void async_free(queue target, void* address) {
  target.submit([&](handler& commands) { async_free(commands, address); });
}

} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/epilogue.hpp>
