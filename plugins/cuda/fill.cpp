#include "cuda/fill.hpp"

#include "common/command_shape.hpp"
#include "cuda/image.hpp"
#include "support/arithmetic.hpp"
#include "support/box.hpp"

#include <bit>
#include <cstring>

namespace sheaf::plugin::cuda {
namespace {

constexpr const char* fill_source =
#include "fill.ptx.inc"
    ;

constexpr std::uint64_t widest_store = 16;
constexpr unsigned fill_block_size = 256;
constexpr std::uint64_t fill_blocks_per_multiprocessor = 32;

// A longer pattern takes one launch for each piece of it.
struct alignas(16) fill_arguments {
  std::array<std::byte, 256> piece;
  CUdeviceptr start;
  std::uint64_t repetitions, stride;
  std::uint64_t height, row_pitch, depth, slice_pitch;
  std::uint32_t unit;
};
static_assert(sizeof(fill_arguments) == 320);

bool suits_memset(const abi::fill_command& box) {
  return box.height == 1 && box.depth == 1 && box.pattern_size <= 4 && box.pattern_size != 3 &&
         device_pointer(box.destination) % box.pattern_size == 0;
}

set_operation memset_of(const abi::fill_command& box) {
  set_operation set{};
  set.dst = device_pointer(box.destination);
  std::memcpy(&set.value, box.pattern, box.pattern_size);
  set.elementSize = static_cast<unsigned>(box.pattern_size);
  set.width = box.width / box.pattern_size;
  set.height = 1;
  return set;
}

void fill_by_kernel(device& gpu, const abi::fill_command& box, operation_sink& sink) {
  // A short pattern is doubled, as far as the rows allow, for the sake of wider stores.
  std::uint64_t period = box.pattern_size;
  while (period % widest_store != 0 && period <= 128 && box.width % (2 * period) == 0) period *= 2;
  const std::uint64_t offsets = device_pointer(box.destination) | box.row_pitch | box.slice_pitch | period;
  const std::uint32_t alignment = 1U << std::countr_zero(offsets | widest_store);

  fill_arguments arguments{{},
                           0,
                           box.width / period,
                           period,
                           box.height,
                           box.row_pitch,
                           box.depth,
                           box.slice_pitch,
                           alignment == 2 ? 1 : alignment};
  kernel_operation launch{.function = built_in_kernel(gpu, fill_source, "sheaf_fill"),
                          .arguments = &arguments};
  const abi::device_info& limits = *gpu.describe();
  for (std::uint64_t offset = 0; offset < period; offset += arguments.piece.size()) {
    const std::uint64_t size = std::min(period - offset, arguments.piece.size());
    for (std::uint64_t index = 0; index < size; ++index)
      arguments.piece[index] =
          static_cast<const std::byte*>(box.pattern)[(offset + index) % box.pattern_size];
    arguments.start = device_pointer(box.destination) + offset;

    launch.block[0] = static_cast<unsigned>(size / arguments.unit);
    launch.block[1] = static_cast<unsigned>(
        std::min<std::uint64_t>(fill_block_size / launch.block[0], arguments.repetitions));
    const std::array wanted{divide_up(arguments.repetitions, launch.block[1]), box.height, box.depth};
    std::uint64_t blocks_left = limits.compute_units * fill_blocks_per_multiprocessor;
    for (unsigned axis = 0; axis < abi::axes; ++axis) {
      launch.grid[axis] = static_cast<unsigned>(std::min(wanted[axis], blocks_left));
      blocks_left /= launch.grid[axis];
    }
    sink.add(launch);
  }
}

} // namespace

void translate_fill(device& gpu, const abi::fill_command& command, fill_method method, operation_sink& sink) {
  check_pattern(command);
  abi::fill_command box = with_shortest_pattern(command);
  flatten(box, {{box.row_pitch, box.slice_pitch}});
  if (method == fill_method::cheapest && suits_memset(box))
    sink.add(memset_of(box));
  else
    fill_by_kernel(gpu, box, sink);
}

} // namespace sheaf::plugin::cuda
