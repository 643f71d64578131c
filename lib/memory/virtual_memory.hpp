// Reserved addresses, and the pages that are mapped to them. Every range is checked against the register
// before a plugin sees it, since a wrong one could unmap any memory of the process. Bad ones throw
// errc::invalid.
#pragma once

#include "backend/context.hpp"
#include "support/range_map.hpp"

namespace sheaf::memory {

// These throw errc::feature_not_supported for a device without virtual memory.
std::size_t page_granularity(const backend::device& device, bool recommended = false);
std::size_t page_granularity(const backend::context& context, bool recommended = false);

class physical_memory {
public:
  physical_memory(backend::device& device, std::shared_ptr<backend::context> context, std::size_t size);
  physical_memory(const physical_memory&) = delete;
  physical_memory& operator=(const physical_memory&) = delete;
  ~physical_memory();

  void map(std::uintptr_t start, std::size_t length, std::size_t offset, abi::page_access access) const;

  backend::device& device;
  const std::shared_ptr<backend::context> context;
  const std::size_t size;

private:
  std::uint64_t pages_ = 0;
};

std::uintptr_t reserve_addresses(const backend::context& context, std::uintptr_t wish, std::size_t size);
void free_addresses(const backend::context& context, std::uintptr_t start, std::size_t size);

// A range may span mappings that follow each other.
void set_page_access(const backend::context& context, std::uintptr_t start, std::size_t size,
                     abi::page_access access);
abi::page_access least_page_access(const backend::context& context, std::uintptr_t start, std::size_t size);
// All work that uses the range must have finished.
void unmap_pages(const backend::context& context, std::uintptr_t start, std::size_t size);

// Whether any of the addresses is.
bool is_reserved(byte_range addresses);
// Null unless pages are mapped there.
backend::device* device_of_mapping(const void* address);
bool is_reserved(const void* address);

} // namespace sheaf::memory
