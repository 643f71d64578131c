#include "sched/compile_gate.hpp"

#include "backend/runtime.hpp"

#include <unistd.h>

#include <atomic>
#include <mutex>

namespace sheaf::sched {
namespace {

std::atomic<bool> is_gate_closed = false;

std::mutex& compile_mutex() {
  static auto& only = *new std::mutex;
  return only;
}

// Returns when no compile is running, or ever will.
void close_gate() noexcept {
  if (backend::is_forked_child()) return;
  is_gate_closed = true;
  const std::scoped_lock idle(compile_mutex());
}

// A driver loads its compiler late, so that library's destructors would run before our exit hook, under a
// compile. Those of the exiting thread's own variables run first of all.
struct main_thread_watch {
  ~main_thread_watch() {
    if (gettid() == getpid()) close_gate();
  }
};

bool watch_this_thread() {
  thread_local const main_thread_watch watch;
  return true;
}
[[maybe_unused]] const bool watches_loading_thread = watch_this_thread();

} // namespace

// Only the main thread: registering a destructor takes the loader's lock, under which dlclose may be waiting
// for a worker.
void expect_background_compile() {
  [[maybe_unused]] static const bool is_hooked = (backend::at_exit(close_gate), true);
  if (gettid() == getpid()) watch_this_thread();
}

bool compile_unless_exiting(const std::function<void()>& compile) {
  const std::scoped_lock busy(compile_mutex());
  if (is_gate_closed) return false;
  compile();
  return true;
}

} // namespace sheaf::sched
