// Puts commands into the trace with their device times, once those are known.
#pragma once

#include "sched/command_group.hpp"

namespace sheaf::sched::timeline {

// The ticket must be timed. It is kept until its command has finished, or a little longer.
void add(ticket_ref timed, const command_group& group);

// Writes the commands that have finished.
void flush() noexcept;

} // namespace sheaf::sched::timeline
