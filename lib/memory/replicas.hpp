// Where a buffer's contents are: one lazy, fixed allocation for each memory space, and which of them are
// valid. It knows nothing of order. Validity changes only after a step has succeeded, so a failure
// leaves the contents intact.
#pragma once

#include "memory/allocation.hpp"

#include <sycl/detail/buffer_core.hpp>

#include <atomic>
#include <forward_list>
#include <mutex>

namespace sheaf::memory {

struct replica {
  backend::device* device = nullptr; // null on the host
  std::byte* address = nullptr;      // null for an empty buffer
  std::shared_ptr<void> allocation;  // null if the memory is the user's
  std::atomic<bool> valid = false;
};

class replica_set {
public:
  replica_set(std::size_t size, std::size_t alignment, sycl::detail::buffer_source source);

  std::size_t size() const noexcept { return size_; }
  const sycl::detail::buffer_source& source() const noexcept { return source_; }

  // Allocates on first use. Null stands for the host, whose replica also serves devices that use its memory.
  replica& locate(backend::device* device);

  bool is_stale(const replica& wanted) const noexcept {
    return !wanted.valid.load(std::memory_order_acquire) && has_contents_.load(std::memory_order_acquire);
  }
  // Copies, if it must, and returns when that is done. The last writer must have finished.
  void make_current(replica& wanted);
  void mark_written(replica& written) noexcept;
  bool was_written() const noexcept { return was_written_.load(std::memory_order_acquire); }

  // Leaves the user's memory as it is from now on, unless a command has been given its address already.
  void protect_source();

  // The contents in host memory, or null if there are none. The last writer must have finished.
  const void* read_on_host();

private:
  replica* find(const backend::device* device);
  std::shared_ptr<void> allocate_on_host() const;
  void fetch(replica& wanted);

  std::size_t size_;
  std::size_t alignment_;
  sycl::detail::buffer_source source_;
  std::atomic<bool> has_contents_;
  std::atomic<bool> was_written_ = false; // until then, the source is valid too

  std::mutex mutex_; // guards the two below
  std::forward_list<replica> replicas_;
  bool works_in_source_;

  std::mutex fetch_mutex_; // lets one of several readers do the copy that all of them need
};

} // namespace sheaf::memory
