// Keeps the end of the process and compiles in the background apart.
#pragma once

#include <functional>

namespace sheaf::sched {

// Call it on the user's thread, before a compile is posted.
void expect_background_compile();

// Runs one compile at a time. Returns false, and calls nothing, once the process is ending.
bool compile_unless_exiting(const std::function<void()>& compile);

} // namespace sheaf::sched
