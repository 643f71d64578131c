// Puts commands into the trace with their device times, once those are known.
#pragma once

#include "sched/command_group.hpp"

namespace sheaf::sched::traced_commands {

// The ticket must be timed. It is kept until its command has finished, or a little longer.
void add(ticket_ref timed, const command_group& submission);

// Writes the commands that have finished to the trace, and forgets them.
void flush() noexcept;

} // namespace sheaf::sched::traced_commands
