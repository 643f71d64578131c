// The driver's virtual memory management.
#pragma once

#include <sheaf/plugin.hpp>

namespace sheaf::plugin::cuda {

void page_granularity(abi::device_object* owner, bool recommended, std::uint64_t* size);
void reserve_addresses(abi::device_object* owner, std::uint64_t wish, std::uint64_t size,
                       std::uint64_t* start);
void free_addresses(abi::device_object* owner, std::uint64_t start, std::uint64_t size);
void create_pages(abi::device_object* owner, std::uint64_t size, std::uint64_t* pages);
void release_pages(abi::device_object* owner, std::uint64_t pages);
void map_pages(abi::device_object* owner, std::uint64_t start, std::uint64_t size, std::uint64_t pages,
               std::uint64_t offset);
void unmap_pages(abi::device_object* owner, std::uint64_t start, std::uint64_t size);
void set_page_access(abi::device_object* owner, std::uint64_t start, std::uint64_t size,
                     abi::page_access access);

} // namespace sheaf::plugin::cuda
