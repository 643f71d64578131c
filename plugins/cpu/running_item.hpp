// What the scheduler of fiber.cpp shares with the services of debug forms.
#pragma once

#include <sheaf/cpu_kernel.hpp>

#include <cstddef>
#include <vector>

namespace sheaf::plugin::cpu {

class debug_run;

enum class item_state : std::uint8_t {
  fresh,
  at_lane_step,
  yielding,
  at_part_barrier,
  at_sub_group_barrier,
  at_group_barrier,
  at_root_barrier,
  finished,
  faulted
};

struct fiber {
  abi::cpu_item item{};
  item_state state = item_state::fresh;
  std::uint32_t awaited = 0;
  std::vector<std::byte> frames; // the top of the stack, while the item is suspended
};

// These are for code on a kernel's stack.
const abi::cpu_item& running_item();
debug_run* running_debug_form(); // null in an ordinary kernel
// Returns at the item's next turn, which never comes in the state `faulted`.
void suspend_item(item_state state, std::uint32_t awaited_lanes = 0);

} // namespace sheaf::plugin::cpu
