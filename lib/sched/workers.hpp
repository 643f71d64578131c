// The threads that run host tasks and issue parked work. They start on demand and end when idle.
#pragma once

#include <functional>

namespace sheaf::sched {

// `job` must not throw. It may block, even on a job that is posted later, which then gets another thread.
void post_to_worker(std::function<void()> job);

} // namespace sheaf::sched
