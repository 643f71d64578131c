// What the debug form of a kernel tells the CPU device. The compiler replaces these functions by name there;
// anywhere else they do nothing.
#pragma once

#include <cstddef>
#include <cstdint>

extern "C" {

// An accessor is about to be indexed.
inline void __sheaf_hook_index(std::size_t /*index*/, std::size_t /*extent*/, int /*dimension*/) noexcept {}
// Where the elements of the local accessor at `first` really are.
inline void* __sheaf_hook_local_accessor(void* first, const std::uint32_t* /*extents*/, int /*dimensions*/,
                                         std::size_t /*element_size*/) noexcept {
  return first;
}
// An item of a hierarchical kernel is about to run. The pointers are to ids.
inline void __sheaf_hook_item(std::size_t /*rank*/, const void* /*local*/, const void* /*group*/) noexcept {}
}
