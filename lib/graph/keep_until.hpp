#pragma once

#include "backend/runtime.hpp"
#include "sched/parking.hpp"

namespace sheaf::graph {

// Lets go of `kept` when the work has finished, without waiting for it.
inline void keep_until(const sched::ticket_list& work, std::shared_ptr<void> kept) {
  if (backend::is_forked_child() || backend::has_exited() ||
      std::ranges::all_of(work, &sched::ticket::is_finished))
    return;
  sched::parking::park(sched::ticket::make(nullptr), work, [held = std::move(kept)] {});
}

} // namespace sheaf::graph
