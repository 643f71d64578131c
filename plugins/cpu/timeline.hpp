// The work of one stream: steps that are numbered from 1 and run in that order, by a worker or by a
// thread that waits for them. It outlives its stream for as long as steps or events need it.
#pragma once

#include "cpu/record_queue.hpp"
#include "cpu/thread_pool.hpp"

#include <sheaf/plugin.hpp>

#include <array>
#include <limits>
#include <variant>

namespace sheaf::plugin::cpu {

class timeline;

// Reached when all of a timeline's steps up to `position` have run.
struct milestone {
  std::shared_ptr<timeline> line;
  std::uint64_t position = 0;
};

// Nanoseconds on the steady clock.
using time_stamp = std::shared_ptr<std::atomic<std::uint64_t>>;

// A command to run, a milestone of another timeline to wait for, or the time to note.
using step = std::variant<abi::launch_command, abi::copy_command, abi::fill_command, milestone, time_stamp>;

class timeline final : public runnable, public std::enable_shared_from_this<timeline> {
public:
  // One thread at a time. Copies `bytes`, which become the launch's arguments or the fill's pattern.
  void append(step next, std::span<const std::byte> bytes = {}, std::size_t alignment = 1);

  std::uint64_t length() const { return appended_.load(std::memory_order_acquire); }
  bool has_reached(std::uint64_t position) const { return completed_ >= position; }

  // Throws the earliest fault up to `position`. Each is thrown once.
  abi::status finish(std::uint64_t position, bool block);

private:
  static constexpr std::uint64_t never = std::numeric_limits<std::uint64_t>::max();

  struct fault {
    std::uint64_t position;
    std::exception_ptr error;
  };

  // Our `step` waits for `position` of `line`.
  struct need {
    std::weak_ptr<timeline> line;
    std::uint64_t position = 0, step = 0;
  };
  class goals;

  void note_need(const milestone& awaited);
  void run() override;
  std::shared_ptr<timeline> run_until(std::uint64_t limit);
  bool has_next_step(bool may_linger);
  void run_step(step& current, const void* bytes, std::uint64_t position);
  void complete(std::uint64_t position, std::shared_ptr<timeline>& released);
  bool resume_at(std::uint64_t position, std::shared_ptr<timeline> waiting);
  bool help_until(std::uint64_t position);
  void sleep_until(std::uint64_t position);
  void note_fault(std::uint64_t position);
  void throw_fault(std::uint64_t position);

  record_queue<step> steps_;
  alignas(cache_line) std::atomic<std::uint64_t> appended_{0};
  // True while the timeline is posted, running, or waiting for another. Whoever sets it posts it.
  alignas(cache_line) std::atomic<bool> active_{false};
  alignas(cache_line) std::atomic<std::uint64_t> completed_{0};
  std::atomic<std::uint64_t> next_alarm_{never}; // the earliest position that anything sleeps for
  std::atomic<bool> has_faults_{false};

  alignas(cache_line) std::mutex mutex_; // guards this group, and changes of the two above
  std::condition_variable progressed_;
  std::uint64_t sleepers_alarm_ = never; // a follower's earlier alarm must not wake them
  std::vector<milestone> followers_;     // other timelines, each with the position of ours that it waits for
  std::vector<fault> faults_;

  alignas(cache_line) spin_lock needs_lock_; // guards the rest
  std::array<need, 8> needs_;                // the latest ones, as a ring
  std::size_t need_count_ = 0;
  std::atomic<std::uint64_t> last_needing_step_{0}; // also read without the lock
};

} // namespace sheaf::plugin::cpu
