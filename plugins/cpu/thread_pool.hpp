// The threads that run streams, and that share the large commands among them.
#pragma once

#include "cpu/spin.hpp"

#include <condition_variable>
#include <functional>
#include <memory>
#include <vector>

namespace sheaf::plugin::cpu {

// A sequence of commands, which one thread runs at a time.
class runnable {
public:
  runnable() = default;
  runnable(const runnable&) = delete;
  runnable& operator=(const runnable&) = delete;
  virtual ~runnable() = default;
  virtual void run() = 0;
};

// Names a command, so that a thread helps only with work that it waits for.
struct origin {
  const runnable* source;
  std::uint64_t position;
};

class thread_pool {
public:
  // How long an idle thread looks for work before it sleeps.
  static constexpr std::chrono::microseconds patience{100};

  static thread_pool& instance();
  // Joins the workers, if there are any. Whoever posts work afterwards runs it.
  static void shut_down();

  // How many threads share one command.
  unsigned width() const { return width_; }

  void post(std::shared_ptr<runnable> work);
  bool has_posted_work() const { return posted_count_.load(std::memory_order_relaxed) != 0; }
  bool has_work() const { return has_posted_work() || open_seats_.load(std::memory_order_relaxed) != 0; }

  // Calls `body(first, last)` on pieces of [begin, end), here and on idle threads, and returns when
  // all have run. If one throws, the rest are dropped and the exception arrives here.
  template <class Body>
  void share(origin from, std::uint64_t begin, std::uint64_t end, std::uint64_t piece, const Body& body) {
    share_pieces(from, begin, end, piece, std::cref(body));
  }

  // Lets a worker stay a moment with its empty source. Meanwhile no other is woken for posted work, so it
  // must then either return to the pool or call `hand_on_work`.
  template <class Condition> void linger(std::chrono::nanoseconds time, const Condition& has_more) {
    ++lingering_;
    spin_until(time, [&] { return has_more() || has_work(); });
    --lingering_;
  }
  // Wakes workers for what was left to the calling thread.
  void hand_on_work();

  // One of the program's threads, while it waits for a command and takes the place of a worker.
  class helper {
  public:
    // The last of a source's commands that the thread waits for, or zero. Called under the pool's lock.
    using interest = std::function<std::uint64_t(const runnable*)>;

    explicit helper(interest awaited);
    helper(const helper&) = delete;
    helper& operator=(const helper&) = delete;
    ~helper();

    // An awaited source that was posted, and is now the caller's to run; or null.
    std::shared_ptr<runnable> take_source();
    // True if it ran pieces of an awaited command.
    bool join_job();

  private:
    thread_pool& pool_ = instance();
    interest awaited_;
  };

private:
  using piece_function = std::function<void(std::uint64_t, std::uint64_t)>;
  class job;

  thread_pool();
  void share_pieces(origin from, std::uint64_t begin, std::uint64_t end, std::uint64_t piece,
                    const piece_function& body);
  unsigned place_of_this_thread() const;
  unsigned awake() const { return static_cast<unsigned>(workers_.size()) - sleeping_ + helpers_; }
  unsigned looking() const { return searching_ + lingering_; }
  void work();
  void close(job& open);
  void join(job& open, std::unique_lock<spin_lock>& lock);
  void idle(std::unique_lock<spin_lock>& lock);
  void wake_workers(std::unique_lock<spin_lock> lock);

  unsigned width_;
  std::vector<unsigned> place_of_processor_;
  std::vector<std::thread> workers_;

  // The lock guards all below. The atomics are also read without it, by spinning threads.
  alignas(cache_line) spin_lock lock_;
  std::vector<std::shared_ptr<runnable>> posted_;
  std::vector<job*> jobs_;
  std::condition_variable_any wake_up_, job_left_;
  unsigned searching_ = 0; // workers that spin or have been woken, and so will see new work
  unsigned sleeping_ = 0;  // workers that nobody has woken
  unsigned wake_ups_ = 0;  // given, and not yet taken
  bool stopped_ = false;
  bool expects_helper_ = false; // one came to the last job that could use it
  alignas(cache_line) std::atomic<unsigned> posted_count_{0};
  std::atomic<unsigned> open_seats_{0};
  // These two need no lock. Whoever lowers one then looks for work, and whoever adds work then reads them.
  alignas(cache_line) std::atomic<unsigned> helpers_{0};
  alignas(cache_line) std::atomic<unsigned> lingering_{0};
};

} // namespace sheaf::plugin::cpu
