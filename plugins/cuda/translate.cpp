#include "cuda/translate.hpp"

#include "common/command_shape.hpp"
#include "cuda/fill.hpp"
#include "cuda/kernel.hpp"

#include <limits>
#include <utility>

namespace sheaf::plugin::cuda {
namespace {

constexpr std::uint64_t max_copy_pitch = std::numeric_limits<std::int32_t>::max();

// The same copy in as few dimensions as its pitches allow.
abi::copy_command flattened(abi::copy_command box) {
  for (int pass = 0; pass < 2; ++pass) {
    if (box.height != 1 && (box.source_row_pitch != box.width || box.destination_row_pitch != box.width))
      break;
    box.width *= box.height;
    box.height = std::exchange(box.depth, 1);
    box.source_row_pitch = box.source_slice_pitch;
    box.destination_row_pitch = box.destination_slice_pitch;
  }
  return box;
}

// The driver takes rows of a limited pitch, and slices that are a whole number of rows apart. Any
// other box is cut into slices or rows.
void translate_copy(const abi::copy_command& box, operation_sink& sink) {
  const auto takes_rows = [&](std::uint64_t pitch) { return pitch >= box.width && pitch <= max_copy_pitch; };
  const auto takes_slices = [&](std::uint64_t pitch, std::uint64_t row_pitch) {
    return pitch % row_pitch == 0 && pitch / row_pitch >= box.height;
  };
  copy_operation part{};
  part.srcMemoryType = part.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
  part.WidthInBytes = box.width;
  part.Height = part.Depth = 1;
  if (box.height > 1 && takes_rows(box.source_row_pitch) && takes_rows(box.destination_row_pitch)) {
    part.Height = part.srcHeight = part.dstHeight = box.height;
    part.srcPitch = box.source_row_pitch;
    part.dstPitch = box.destination_row_pitch;
    if (box.depth > 1 && takes_slices(box.source_slice_pitch, part.srcPitch) &&
        takes_slices(box.destination_slice_pitch, part.dstPitch)) {
      part.Depth = box.depth;
      part.srcHeight = box.source_slice_pitch / part.srcPitch;
      part.dstHeight = box.destination_slice_pitch / part.dstPitch;
    }
  }
  for (std::uint64_t z = 0; z < box.depth; z += part.Depth) {
    for (std::uint64_t y = 0; y < box.height; y += part.Height) {
      part.srcDevice = device_pointer(box.source) + y * box.source_row_pitch + z * box.source_slice_pitch;
      part.dstDevice =
          device_pointer(box.destination) + y * box.destination_row_pitch + z * box.destination_slice_pitch;
      sink.add(part);
    }
  }
}

} // namespace

void translate(device& gpu, const abi::command& command, fill_method fills, operation_sink& sink) {
  if (does_nothing(command)) return;
  if (command.kind == abi::command_kind::launch)
    sink.add(static_cast<kernel*>(command.launch.kernel)->plan(command.launch));
  else if (command.kind == abi::command_kind::copy)
    translate_copy(flattened(command.copy), sink);
  else if (command.kind == abi::command_kind::fill)
    translate_fill(gpu, command.fill, fills, sink);
}

} // namespace sheaf::plugin::cuda
