#pragma once

#include "common/failure.hpp"

#include <sys/mman.h>

namespace sheaf::plugin::cpu {

inline constexpr std::size_t page_size = 4096;

// Owns zeroed, writable pages, which cost nothing until they are touched.
class mapping {
public:
  explicit mapping(std::size_t size)
      : size_{size}, data_{mmap(nullptr, size, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)} {
    if (data_ == MAP_FAILED) fail(abi::status::out_of_memory, "cannot map {} bytes of host memory", size);
  }
  mapping(const mapping&) = delete;
  mapping& operator=(const mapping&) = delete;
  ~mapping() { munmap(data_, size_); }

  std::byte* data() const { return static_cast<std::byte*>(data_); }
  std::size_t size() const { return size_; }

  void protect(std::size_t offset, std::size_t size, int access) const {
    if (mprotect(data() + offset, size, access) != 0)
      fail(abi::status::failed, "cannot protect memory: {}", std::generic_category().message(errno));
  }

private:
  std::size_t size_;
  void* data_;
};

} // namespace sheaf::plugin::cpu
