#include "sched/workers.hpp"

#include "support/log.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace sheaf::sched {
namespace {

using namespace std::chrono_literals;

// As many jobs as there are cores start at once. Beyond that, one more starts only when none has started
// for a while, which suggests that those running are blocked. While jobs wait, a thread stays spare to
// notice that.
class worker_pool {
public:
  void post(std::function<void()> job) {
    const std::scoped_lock lock(mutex_);
    jobs_.push_back(std::move(job));
    if (spare_ == 0)
      add_thread();
    else if (busy_ < usual_threads_ || jobs_.size() == 1)
      changed_.notify_one();
  }

private:
  using clock = std::chrono::steady_clock;
  static constexpr auto stall_time = 2ms;
  static constexpr auto idle_time = 2s;

  void add_thread() {
    try {
      std::thread([this] { serve(); }).detach();
      ++spare_;
    } catch (const std::system_error& error) {
      log("cannot start a thread for host tasks, so they wait for one: {}", error.what());
    }
  }

  void serve() {
    std::unique_lock lock(mutex_);
    while (!jobs_.empty() || changed_.wait_for(lock, idle_time, [this] { return !jobs_.empty(); })) {
      if (busy_ < usual_threads_ || clock::now() >= last_start_ + stall_time)
        run_next(lock);
      else
        changed_.wait_for(lock, stall_time);
    }
    --spare_;
  }

  void run_next(std::unique_lock<std::mutex>& lock) {
    std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    last_start_ = clock::now();
    ++busy_;
    --spare_;
    if (!jobs_.empty()) spare_ == 0 ? add_thread() : changed_.notify_one();
    lock.unlock();
    job();
    job = nullptr;
    lock.lock();
    --busy_;
    ++spare_;
  }

  const unsigned usual_threads_ = std::max(4U, std::thread::hardware_concurrency());
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> jobs_;
  unsigned busy_ = 0, spare_ = 0;
  clock::time_point last_start_;
};

} // namespace

void post_to_worker(std::function<void()> job) {
  static auto& pool = *new worker_pool;
  pool.post(std::move(job));
}

} // namespace sheaf::sched
