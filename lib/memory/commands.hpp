// Turns copies and fills of boxes into commands. Pure: it calls no plugin and touches no memory.
#pragma once

#include <sheaf/command.hpp>

#include <cstddef>
#include <vector>

namespace sheaf::memory {

// `depth` slices of `height` rows of `width` bytes. Pitches are in bytes.
struct region {
  std::byte* start = nullptr;
  std::uint64_t width = 0, height = 1, depth = 1;
  std::uint64_t row_pitch = 0, slice_pitch = 0;

  std::uint64_t size() const noexcept { return width * height * depth; }
};

inline region bytes_at(const void* start, std::uint64_t size) {
  return {static_cast<std::byte*>(const_cast<void*>(start)), size};
}

// The regions have the same width, height and depth.
abi::command copy_alike(const region& to, const region& from);

// Each of these gives an empty command where there is no byte to write.
abi::command copy_bytes(void* destination, const void* source, std::uint64_t size);
abi::command fill_region(const region& destination, const void* pattern, std::uint64_t pattern_size);

// Copies all of `source`, in row order, to the start of `destination`, which is at least as large. One
// command does it if the regions are alike or one is contiguous; any further ones are added to `rest`.
abi::command copy_region(const region& destination, const region& source, std::vector<abi::command>& rest);

} // namespace sheaf::memory
