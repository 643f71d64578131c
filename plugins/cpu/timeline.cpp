#include "cpu/timeline.hpp"

#include "cpu/launch.hpp"
#include "cpu/memory.hpp"

namespace sheaf::plugin::cpu {
namespace {

// A worker gives way to other streams after this many steps.
constexpr std::uint64_t steps_per_turn = 64;
// How long a worker stays with an empty stream. While it does, appending needs no lock.
constexpr std::chrono::microseconds linger_time{2};
constexpr std::size_t max_kept_faults = 64;

std::uint64_t steady_nanoseconds() {
  const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
  return static_cast<std::uint64_t>(now.count());
}

} // namespace

void timeline::append(step next, std::span<const std::byte> bytes, std::size_t alignment) {
  thread_pool& pool = thread_pool::instance();
  steps_.push(std::move(next), bytes, alignment);
  ++appended_;
  if (!active_ && !active_.exchange(true)) pool.post(shared_from_this());
}

void timeline::run() { run_until(never); }

// The caller has taken the timeline from the pool. On return it is idle, posted again, or a follower.
void timeline::run_until(std::uint64_t limit) {
  thread_pool& pool = thread_pool::instance();
  const bool is_worker = limit == never;
  for (std::uint64_t turn = 0;; ++turn) {
    if (!has_next_step(is_worker)) return;
    const std::uint64_t done = completed_.load(std::memory_order_relaxed);
    if (done >= limit || (is_worker && turn >= steps_per_turn && pool.has_posted_work())) {
      pool.post(shared_from_this());
      return;
    }
    auto& [current, bytes] = steps_.front();
    if (const auto* awaited = std::get_if<milestone>(&current)) {
      // A copy, since another thread may run this step as soon as we follow.
      const milestone other = *awaited;
      if (other.line->resume_at(other.position, shared_from_this())) return;
    } else {
      run_step(current, bytes, done + 1);
    }
    steps_.pop();
    complete(done + 1);
  }
}

// False if the caller has given the timeline up.
bool timeline::has_next_step(bool may_linger) {
  std::uint64_t done = completed_.load(std::memory_order_relaxed);
  const auto has_more = [&] { return appended_ != done; };
  if (has_more()) return true;
  if (may_linger) spin_until(linger_time, [&] { return has_more() || thread_pool::instance().has_work(); });
  while (!has_more()) {
    active_ = false;
    if (!has_more() || active_.exchange(true)) return false;
    done = completed_; // another thread may have had a turn in between
  }
  return true;
}

void timeline::run_step(step& current, const void* bytes, std::uint64_t position) {
  const origin from{this, position};
  try {
    if (auto* launch = std::get_if<abi::launch_command>(&current)) {
      launch->arguments = bytes;
      static_cast<launchable*>(launch->kernel)->run(*launch, from);
    } else if (const auto* copy = std::get_if<abi::copy_command>(&current)) {
      run_copy(*copy, from);
    } else if (auto* fill = std::get_if<abi::fill_command>(&current)) {
      fill->pattern = bytes;
      run_fill(*fill, from);
    } else {
      *std::get<time_stamp>(current) = steady_nanoseconds();
    }
  } catch (...) {
    note_fault(position);
  }
}

// Sleepers set the alarm and then read `completed_`; this does the reverse. So one sees the other.
void timeline::complete(std::uint64_t position) {
  completed_ = position;
  if (position < next_alarm_) return;
  std::vector<milestone> ready;
  {
    const std::lock_guard lock{mutex_};
    std::uint64_t alarm = never;
    for (milestone& follower : followers_) {
      if (follower.position <= position)
        ready.push_back(std::move(follower));
      else
        alarm = std::min(alarm, follower.position);
    }
    std::erase_if(followers_, [](const milestone& follower) { return !follower.line; });
    next_alarm_ = alarm; // threads that wake too early set it again
  }
  progressed_.notify_all();
  for (milestone& follower : ready) thread_pool::instance().post(std::move(follower.line));
}

// Posts `waiting` when `position` is reached. False, and does nothing, if it already is.
bool timeline::resume_at(std::uint64_t position, std::shared_ptr<timeline> waiting) {
  if (has_reached(position)) return false;
  const std::lock_guard lock{mutex_};
  next_alarm_ = std::min(next_alarm_.load(), position);
  if (has_reached(position)) return false;
  followers_.push_back({std::move(waiting), position});
  return true;
}

// False if there has been nothing to help with for a while.
bool timeline::help_until(std::uint64_t position) {
  thread_pool::helper helper{{this, position}};
  const auto made_progress = [&] {
    if (has_reached(position)) return true;
    if (!helper.take_source()) return helper.join_job();
    run_until(position);
    return true;
  };
  while (!has_reached(position))
    if (!spin_until(thread_pool::patience, made_progress)) return false;
  return true;
}

void timeline::sleep_until(std::uint64_t position) {
  std::unique_lock lock{mutex_};
  progressed_.wait(lock, [&] {
    if (!has_reached(position)) next_alarm_ = std::min(next_alarm_.load(), position);
    return has_reached(position);
  });
}

abi::status timeline::finish(std::uint64_t position, bool block) {
  if (!has_reached(position)) {
    if (!block) return abi::status::not_ready;
    if (!help_until(position)) sleep_until(position);
  }
  if (has_faults_) throw_fault(position);
  return abi::status::ok;
}

void timeline::note_fault(std::uint64_t position) {
  const std::lock_guard lock{mutex_};
  if (faults_.size() == max_kept_faults) faults_.pop_back();
  faults_.push_back({position, std::current_exception()});
  has_faults_ = true;
}

// One report stands for all the faults that it covers.
void timeline::throw_fault(std::uint64_t position) {
  const std::lock_guard lock{mutex_};
  if (faults_.empty() || faults_.front().position > position) return;
  const std::exception_ptr earliest = faults_.front().error;
  std::erase_if(faults_, [&](const fault& noted) { return noted.position <= position; });
  has_faults_ = !faults_.empty();
  std::rethrow_exception(earliest);
}

} // namespace sheaf::plugin::cpu
