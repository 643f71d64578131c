// A child of fork() inherits neither our threads nor a working driver, so it may not use the runtime.
#pragma once

namespace sheaf::backend {

extern bool forked; // written only in a new child, which has one thread

// Marks every later child of this process.
void watch_for_fork();

[[noreturn, gnu::cold]] void throw_forked_child();

inline bool is_forked_child() noexcept { return forked; }

// Call it before taking a lock or waiting: the thread that would release either is gone.
inline void refuse_forked_child() {
  if (forked) [[unlikely]]
    throw_forked_child();
}

} // namespace sheaf::backend
