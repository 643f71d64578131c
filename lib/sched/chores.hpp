// Gives plugins the threads and the quiet moments that they need to improve their kernels.
#pragma once

#include "backend/device.hpp"

namespace sheaf::sched {

void attend_to_due_chores(const backend::device& device) noexcept;

// Call it before and after a wait for the device, with none of the scheduler's locks held.
inline void attend_to_chores(const backend::device& device) noexcept {
  const auto due = device.table().due_chores;
  if (due != nullptr && due(device.handle()) != 0) [[unlikely]]
    attend_to_due_chores(device);
}

} // namespace sheaf::sched
