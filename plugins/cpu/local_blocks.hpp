// The local memory of a debug form, for one share of a launch. Each array is an allocation of its own, so
// that AddressSanitizer knows its bounds.
#pragma once

#include <cstdlib>
#include <memory>
#include <span>
#include <vector>

namespace sheaf::plugin::cpu {

class local_blocks {
public:
  // The same memory for the same key and size.
  std::byte* find_or_add(const void* key, std::size_t size, std::size_t alignment);

  // Other memory that counts as local. Removing some also removes all that was added after it.
  void add_borrowed(std::span<const std::byte> memory) { borrowed_.push_back(memory); }
  void remove_borrowed(const void* first);

  bool holds(const void* address) const;

private:
  struct block {
    const void* key;
    std::span<std::byte> memory;
    std::unique_ptr<void, decltype(&std::free)> allocation;
  };

  std::vector<block> owned_;
  std::vector<std::span<const std::byte>> borrowed_;
};

} // namespace sheaf::plugin::cpu
