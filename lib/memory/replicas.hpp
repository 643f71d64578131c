// Where a buffer's contents are: one lazy, fixed allocation for each memory space, and which bytes of
// each are valid. It knows nothing of order. Validity changes only after a step has succeeded, so a failure
// leaves the contents intact.
#pragma once

#include "memory/allocation.hpp"
#include "support/range_map.hpp"

#include <sycl/detail/buffer_core.hpp>

#include <atomic>
#include <bitset>
#include <forward_list>
#include <mutex>

namespace sheaf::memory {

struct replica {
  backend::device* device = nullptr; // null on the host
  std::byte* address = nullptr;      // null for an empty buffer
  std::shared_ptr<void> allocation;  // null if the memory is the user's
  // True if no byte needs fetching, which spares a command the lock. False says nothing.
  std::atomic<bool> is_complete = false;
};

class replica_set {
public:
  replica_set(std::size_t size, std::size_t alignment, sycl::detail::buffer_source source);

  std::size_t size() const noexcept { return size_; }
  const sycl::detail::buffer_source& source() const noexcept { return source_; }

  // Allocates on first use. Null stands for the host, whose replica also serves devices that use its memory.
  replica& locate(backend::device* device);

  // Whether any of the bytes has contents that `wanted` lacks.
  bool is_stale(replica& wanted, byte_range bytes) {
    return !wanted.is_complete.load(std::memory_order_acquire) && !gaps_in(wanted, bytes).empty();
  }
  // Copies, if it must, and returns when that is done. The last writers of the bytes must have finished.
  void make_current(replica& wanted, byte_range bytes);
  void mark_written(replica& written, byte_range bytes) noexcept;
  bool was_written() const noexcept { return was_written_.load(std::memory_order_acquire); }

  // Leaves the user's memory as it is from now on, unless a command has been given its address already.
  void protect_source();

  // The bytes in host memory, or null if the buffer has no contents. Their last writers must have finished.
  const std::byte* read_on_host(byte_range bytes);

private:
  // The replicas that have a run of bytes: bit 0 is the host's, and bit n + 1 that of device n.
  using holder_set = std::bitset<backend::max_devices + 1>;
  struct validity {
    holder_set holders;
    bool was_written = false; // until then, the source has the bytes too, if there is one
  };
  // Bytes that one copy can fetch. Without a replica to take them from, they come from the source.
  struct gap {
    byte_range bytes;
    const replica* from;
  };

  replica* find(const backend::device* device);
  std::shared_ptr<void> allocate_on_host() const;
  std::vector<gap> gaps_in(replica& wanted, byte_range bytes);
  const replica* best_holder(const holder_set& holders);
  void fetch(replica& wanted, byte_range bytes);
  void copy(replica& wanted, const gap& missing) const;

  std::size_t size_;
  std::size_t alignment_;
  sycl::detail::buffer_source source_;
  std::atomic<bool> was_written_ = false; // any byte

  std::mutex mutex_; // guards the three below
  std::forward_list<replica> replicas_;
  range_map<validity> validity_;
  bool works_in_source_;

  std::mutex fetch_mutex_; // lets one of several readers do the copy that all of them need
};

} // namespace sheaf::memory
