// What a command's shape means on any device.
#pragma once

#include "common/failure.hpp"

#include <algorithm>

namespace sheaf::plugin {

// Such a command only keeps its place in the order.
inline bool does_nothing(const abi::command& command) {
  const auto is_empty = [](const auto& box) { return box.width == 0 || box.height == 0 || box.depth == 0; };
  switch (command.kind) {
  case abi::command_kind::empty: return true;
  case abi::command_kind::launch:
    return command.launch.extent[0] == 0 || command.launch.extent[1] == 0 || command.launch.extent[2] == 0;
  case abi::command_kind::copy: return is_empty(command.copy);
  case abi::command_kind::fill: return is_empty(command.fill);
  case abi::command_kind::hint: return command.hint.size == 0;
  default: return false;
  }
}

inline bool has_groups(const abi::launch_command& launch) { return launch.group_size[0] != 0; }

inline std::uint64_t items_per_group(const abi::launch_command& launch) {
  return std::uint64_t{launch.group_size[0]} * launch.group_size[1] * launch.group_size[2];
}

inline void check_groups(const abi::launch_command& launch, const abi::device_info& device,
                         std::uint32_t kernel_limit) {
  for (unsigned axis = 0; axis < abi::axes; ++axis) {
    if (launch.group_size[axis] > device.max_group_extent[axis])
      fail(abi::status::invalid_launch, "a work-group is {} items long along {}; the limit of {} is {}",
           launch.group_size[axis], "xyz"[axis], device.name, device.max_group_extent[axis]);
    if (launch.extent[axis] > device.max_group_count[axis])
      fail(abi::status::invalid_launch, "the launch has {} work-groups along {}; the limit of {} is {}",
           launch.extent[axis], "xyz"[axis], device.name, device.max_group_count[axis]);
  }
  if (const std::uint64_t items = items_per_group(launch); items == 0 || items > kernel_limit)
    fail(abi::status::invalid_launch, "a work-group has {} items; the limit of this kernel on {} is {}",
         items, device.name, kernel_limit);
}

inline void check_local_memory(std::uint64_t size, const abi::device_info& device) {
  if (size > device.local_memory_size)
    fail(abi::status::out_of_memory, "the kernel needs {} bytes of local memory; the limit of {} is {}", size,
         device.name, device.local_memory_size);
}

inline void check_pattern(const abi::fill_command& fill) {
  if (fill.pattern_size == 0 || fill.width % fill.pattern_size != 0)
    fail(abi::status::invalid_value, "a fill of {} bytes cannot be made of patterns of {} bytes", fill.width,
         fill.pattern_size);
}

// The same fill with the pattern's shortest period among its halves, quarters and so on.
inline abi::fill_command with_shortest_pattern(abi::fill_command fill) {
  const auto* bytes = static_cast<const std::byte*>(fill.pattern);
  for (std::uint64_t half = fill.pattern_size / 2;
       fill.pattern_size % 2 == 0 && std::equal(bytes, bytes + half, bytes + half); half /= 2)
    fill.pattern_size = half;
  return fill;
}

// A newer runtime may know kinds that this plugin does not.
[[noreturn]] inline void fail_unknown(abi::command_kind kind) {
  fail(abi::status::unsupported, "the plugin knows no command of kind {}", static_cast<unsigned>(kind));
}

[[noreturn]] inline void fail_native_command() { fail(abi::status::failed, "a native command failed"); }

inline void run_native(const abi::native_command& native, void* stream) {
  if (!native.enqueue(native.user, stream, nullptr)) fail_native_command();
}

} // namespace sheaf::plugin
