#include "graph/compile_queue.hpp"

#include "sched/compile_gate.hpp"
#include "sched/workers.hpp"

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

private:
  void serve() {
    while (const std::shared_ptr<compile_job> job = next()) {
      for (const std::shared_ptr<abi::fused_object>& object : job->objects)
        if (job.use_count() == 1 ||
            !sched::compile_unless_exiting([&] { job->device->table().compile_fused(object.get()); }))
          break;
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
};

} // namespace

void compile_in_background(const std::shared_ptr<compile_job>& job) {
  sched::expect_background_compile();
  compile_queue::get().add(job);
}

} // namespace sheaf::graph
