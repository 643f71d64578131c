// The threads that run host tasks and issue parked work. They start on demand and end when idle.
#pragma once

#include <functional>

namespace sheaf::sched {

// `job` may block, even on a job posted later: that one then gets another thread. It must not throw.
void post_to_worker(std::function<void()> job);

} // namespace sheaf::sched
