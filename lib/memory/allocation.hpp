// Memory from a plugin. Small blocks are kept for reuse, as a driver takes far longer to allocate and free
// than to launch a kernel.
#pragma once

#include "backend/device.hpp"

namespace sheaf::memory {

// Enough for every vector type, and what drivers give anyway.
inline constexpr std::size_t default_alignment = 256;

struct block_shape {
  backend::device* device = nullptr;
  abi::memory_kind kind = abi::memory_kind::device;
  std::size_t size = 0;
  std::size_t alignment = default_alignment;

  bool operator==(const block_shape&) const = default;
};

struct block_releaser {
  void operator()(void* address) const noexcept;

  block_shape shape;
};

// All work that uses a block must have finished before it is destroyed.
using block = std::unique_ptr<void, block_releaser>;

// Empty if the device has no room, or cannot give the alignment.
block try_allocate(const block_shape& shape);

// Throws errc::memory_allocation instead. `purpose` is as in "a buffer".
block allocate(const block_shape& shape, std::string_view purpose);

// A driver's free may wait for every kernel that runs, which a destructor must not. So before a block goes
// back to a driver, `postpone` is asked. If it returns true, the block is put aside, and `postpone` has
// arranged for another thread to call free_postponed_blocks().
void postpone_frees_with(bool (*postpone)(const backend::device& device) noexcept);
// Also waits for the blocks that another thread is freeing.
void free_postponed_blocks() noexcept;
// Those and the ones that are kept for reuse, to make room.
void free_idle_blocks() noexcept;

// Whether `address` lies in a block that is kept for reuse: freed, although its driver still knows it.
bool is_cached(const void* address);

} // namespace sheaf::memory
