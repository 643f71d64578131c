#pragma once

#include "common/failure.hpp"

#include <unistd.h>

#include <bit>

namespace sheaf::plugin {

inline std::uint64_t host_memory_size() {
  static const auto size = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return size;
}

// Systems promise more memory than they have, and end the process when the promise is taken up.
inline void check_allocation(std::uint64_t size, std::uint64_t alignment, std::uint64_t capacity) {
  if (alignment != 0 && !std::has_single_bit(alignment))
    fail(abi::status::invalid_value, "the alignment {} is not a power of two", alignment);
  if (size > capacity || alignment > capacity)
    fail(abi::status::out_of_memory, "cannot allocate {} bytes; there are {} in all", size, capacity);
}

} // namespace sheaf::plugin
