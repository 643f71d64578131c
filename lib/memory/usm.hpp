// The register of unified shared memory, which answers what a pointer points into.
#pragma once

#include "backend/context.hpp"
#include "memory/allocation.hpp"

#include <optional>

namespace sheaf::memory {

struct usm_location {
  abi::memory_kind kind;
  backend::device* device;
};

// Null where try_allocate gives nothing.
void* allocate_usm(const block_shape& shape, const std::shared_ptr<backend::context>& context);

// Ends the allocation that starts at `address` and hands over its memory. Throws errc::invalid without one.
block withdraw_usm(void* address);

// Also finds what other libraries allocated on the context's devices.
std::optional<usm_location> find_usm(const void* address, const std::shared_ptr<backend::context>& context);

// Throws errc::invalid if `size` bytes start in a USM allocation, of any context, and end beyond it.
void require_within_allocation(const void* address, std::size_t size);

// Whether it is the program's own, of which neither Sheaf nor the context's driver knows.
bool is_ordinary_memory(const void* address, const std::shared_ptr<backend::context>& context);

} // namespace sheaf::memory
