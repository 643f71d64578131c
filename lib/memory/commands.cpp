#include "memory/commands.hpp"

#include "support/box.hpp"

#include <algorithm>

namespace sheaf::memory {
namespace {

// Contiguous bytes, cut into the rows and slices of `model`.
region shaped_like(const region& model, std::byte* start) {
  return {start, model.width, model.height, model.depth, model.width, model.width * model.height};
}

std::byte* byte_of(const region& box, std::uint64_t position) {
  const std::uint64_t row = position / box.width;
  return box.start + row / box.height * box.slice_pitch + row % box.height * box.row_pitch +
         position % box.width;
}

} // namespace

abi::command copy_alike(const region& to, const region& from) {
  abi::command command{};
  command.kind = abi::command_kind::copy;
  command.copy = {to.start,     from.start,     from.width,     from.height,     from.depth,
                  to.row_pitch, to.slice_pitch, from.row_pitch, from.slice_pitch};
  return command;
}

abi::command copy_bytes(void* destination, const void* source, std::uint64_t size) {
  if (size == 0) return {};
  const region line = bytes_at(source, size);
  return copy_alike(shaped_like(line, static_cast<std::byte*>(destination)), shaped_like(line, line.start));
}

abi::command fill_region(const region& destination, const void* pattern, std::uint64_t pattern_size) {
  abi::command command{};
  if (destination.size() == 0) return command;
  region to = destination;
  flatten(to, {{to.row_pitch, to.slice_pitch}});
  command.kind = abi::command_kind::fill;
  command.fill = {to.start,  pattern,  pattern_size, to.width,
                  to.height, to.depth, to.row_pitch, to.slice_pitch};
  return command;
}

abi::command copy_region(const region& destination, const region& source, std::vector<abi::command>& rest) {
  const std::uint64_t size = source.size();
  if (size == 0) return {};
  region to = destination;
  region from = source;
  flatten(to, {{to.row_pitch, to.slice_pitch}});
  flatten(from, {{from.row_pitch, from.slice_pitch}});
  if (to.height == 1) return copy_alike(shaped_like(from, to.start), from);
  if (from.height == 1 && to.size() == size) return copy_alike(to, shaped_like(to, from.start));
  if (to.width == from.width && to.height == from.height) return copy_alike(to, from);
  if (destination.width == source.width && destination.height == source.height && source.height > 1 &&
      source.depth > 1)
    return copy_alike(destination, source);

  abi::command first{};
  for (std::uint64_t done = 0; done < size;) {
    const std::uint64_t run = std::min(to.width - done % to.width, from.width - done % from.width);
    (done == 0 ? first : rest.emplace_back()) = copy_bytes(byte_of(to, done), byte_of(from, done), run);
    done += run;
  }
  return first;
}

} // namespace sheaf::memory
