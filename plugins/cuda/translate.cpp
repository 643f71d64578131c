#include "cuda/translate.hpp"

#include "common/command_shape.hpp"
#include "cuda/fill.hpp"
#include "cuda/kernel.hpp"
#include "cuda/textures.hpp"
#include "support/box.hpp"

#include <limits>

namespace sheaf::plugin::cuda {
namespace {

constexpr std::uint64_t max_copy_pitch = std::numeric_limits<std::int32_t>::max();

// The driver takes rows of a limited pitch, and slices that are a whole number of rows apart. Any
// other box is cut into slices or rows.
void translate_copy(abi::copy_command box, operation_sink& sink) {
  flatten(box, {{box.source_row_pitch, box.source_slice_pitch},
                {box.destination_row_pitch, box.destination_slice_pitch}});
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
  switch (command.kind) {
  case abi::command_kind::launch:
    return sink.add(static_cast<kernel*>(command.launch.kernel)->plan(command.launch));
  case abi::command_kind::copy: return translate_copy(command.copy, sink);
  case abi::command_kind::texture_copy: return sink.add(translate_texture_copy(command.texture_copy));
  case abi::command_kind::fill: return translate_fill(gpu, command.fill, fills, sink);
  case abi::command_kind::hint:
  case abi::command_kind::native:
  case abi::command_kind::graph: return;
  default: fail_unknown(command.kind);
  }
}

} // namespace sheaf::plugin::cuda
