#include "graph/compile_queue.hpp"

#include "backend/runtime.hpp"
#include "sched/workers.hpp"

#include <unistd.h>

#include <deque>
#include <mutex>

namespace sheaf::graph {
namespace {

class compile_queue {
public:
  static compile_queue& get() {
    static auto& only = *new compile_queue;
    return only;
  }

  void add(const std::shared_ptr<compile_job>& job) {
    const std::scoped_lock lock(mutex_);
    while (!jobs_.empty() && jobs_.back().expired()) jobs_.pop_back();
    jobs_.emplace_back(job);
    if (!std::exchange(is_served_, true)) sched::post_to_worker([this] { serve(); });
  }

  // Returns when no compile is running, or ever will.
  static void stop() noexcept {
    if (backend::is_forked_child()) return;
    get().is_stopped_ = true;
    const std::scoped_lock idle(get().compiling_);
  }

private:
  void serve() {
    while (const std::shared_ptr<compile_job> job = next()) {
      for (const std::shared_ptr<abi::fused_object>& object : job->objects) {
        const std::scoped_lock busy(compiling_);
        if (is_stopped_ || job.use_count() == 1) break;
        job->device->table().compile_fused(object.get());
      }
      job->is_done = true;
    }
  }

  std::shared_ptr<compile_job> next() {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<compile_job> job;
    for (; job == nullptr && !jobs_.empty(); jobs_.pop_front()) job = jobs_.front().lock();
    is_served_ = job != nullptr;
    return job;
  }

  std::mutex mutex_; // guards the next two
  std::deque<std::weak_ptr<compile_job>> jobs_;
  bool is_served_ = false;
  std::mutex compiling_;
  std::atomic<bool> is_stopped_ = false;
};

// A driver loads its compiler late, so that library's destructors would run before our exit hook, under a
// compile. Those of the exiting thread's own variables run first of all.
struct main_thread_watch {
  ~main_thread_watch() {
    if (gettid() == getpid()) compile_queue::stop();
  }
};

bool watch_this_thread() {
  thread_local const main_thread_watch watch;
  return true;
}
[[maybe_unused]] const bool watches_loading_thread = watch_this_thread();

} // namespace

void compile_in_background(const std::shared_ptr<compile_job>& job) {
  [[maybe_unused]] static const bool is_hooked = (backend::at_exit(compile_queue::stop), true);
  watch_this_thread();
  compile_queue::get().add(job);
}

} // namespace sheaf::graph
