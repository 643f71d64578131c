#pragma once

#include "backend/runtime.hpp"
#include "sched/parking.hpp"

#include <algorithm>

namespace sheaf::sched {

// Keeps `kept` alive until `work` has finished, and then drops it on a worker. The caller does not wait.
inline void keep_until(const ticket_list& work, std::shared_ptr<void> kept) {
  if (backend::is_forked_child() || backend::has_exited() || std::ranges::all_of(work, &ticket::is_finished))
    return;
  parking::park(ticket::make(nullptr), work, [held = std::move(kept)] {});
}

} // namespace sheaf::sched
