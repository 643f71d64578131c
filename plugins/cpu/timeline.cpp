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

// What a thread may help with while it waits: its own milestone, and some that this one needs first.
class timeline::goals {
public:
  explicit goals(milestone awaited) {
    add(std::move(awaited));
    for (std::size_t next = 0; next < count_; ++next) add_needs(all_[next]);
  }

  // Zero if the thread has no business with `source`.
  std::uint64_t position_in(const runnable* source) const {
    for (const milestone& goal : std::span{all_}.first(count_))
      if (goal.line.get() == source && !goal.line->has_reached(goal.position)) return goal.position;
    return 0;
  }

private:
  void add(milestone goal) {
    const auto known = std::span{all_}.first(count_);
    if (const auto same = std::ranges::find(known, goal.line, &milestone::line); same != known.end())
      same->position = std::max(same->position, goal.position);
    else if (count_ < all_.size())
      all_[count_++] = std::move(goal);
  }

  void add_needs(const milestone& goal) {
    timeline& line = *goal.line;
    if (line.has_reached(line.last_needing_step_)) return;
    const std::lock_guard lock{line.needs_lock_};
    for (const need& each : line.needs_)
      if (each.step <= goal.position && !line.has_reached(each.step))
        if (auto other = each.line.lock()) add({std::move(other), each.position});
  }

  std::array<milestone, 8> all_;
  std::size_t count_ = 0;
};

void timeline::append(step next, std::span<const std::byte> bytes, std::size_t alignment) {
  thread_pool& pool = thread_pool::instance();
  const auto* awaited = std::get_if<milestone>(&next);
  const bool only_waits = awaited != nullptr;
  if (only_waits) note_need(*awaited);
  steps_.push(std::move(next), bytes, alignment);
  ++appended_;
  if (active_ || active_.exchange(true)) return;
  // No thread need wake just to make this timeline a follower.
  if (auto ready = only_waits ? run_until(0) : shared_from_this()) pool.post(std::move(ready));
}

void timeline::note_need(const milestone& awaited) {
  const std::lock_guard lock{needs_lock_};
  last_needing_step_ = appended_ + 1;
  needs_[need_count_++ % needs_.size()] = {awaited.line, awaited.position, last_needing_step_};
}

void timeline::run() {
  thread_pool& pool = thread_pool::instance();
  std::shared_ptr<timeline> next = run_until(never);
  while (next && !pool.has_posted_work()) next = next->run_until(never);
  if (next) pool.post(std::move(next));
}

// The caller has taken the timeline, and runs no command beyond `limit`. On return it is idle, posted again,
// or a follower. The result is a follower that its last steps released, or null. That one is the caller's to
// run or post, so a chain that goes from stream to stream can stay on one thread.
std::shared_ptr<timeline> timeline::run_until(std::uint64_t limit) {
  thread_pool& pool = thread_pool::instance();
  const bool is_worker = limit == never;
  std::shared_ptr<timeline> released;
  for (std::uint64_t turn = 0; has_next_step(is_worker && !released); ++turn) {
    const std::uint64_t done = completed_.load(std::memory_order_relaxed);
    auto& [current, bytes] = steps_.front();
    if (const auto* awaited = std::get_if<milestone>(&current)) {
      // A copy, since another thread may run this step as soon as we follow.
      const milestone other = *awaited;
      if (other.line->resume_at(other.position, shared_from_this())) break;
    } else if (done >= limit || (is_worker && turn >= steps_per_turn && pool.has_posted_work())) {
      pool.post(shared_from_this());
      break;
    } else {
      if (released) pool.post(std::exchange(released, nullptr));
      run_step(current, bytes, done + 1);
    }
    steps_.pop();
    complete(done + 1, released);
  }
  return released;
}

// False if the caller has given the timeline up.
bool timeline::has_next_step(bool may_linger) {
  std::uint64_t done = completed_.load(std::memory_order_relaxed);
  const auto has_more = [&] { return appended_ != done; };
  if (has_more()) return true;
  thread_pool& pool = thread_pool::instance();
  if (may_linger) pool.linger(linger_time, has_more);
  while (!has_more()) {
    active_ = false;
    if (!has_more() || active_.exchange(true)) return false;
    done = completed_; // another thread may have had a turn in between
  }
  if (may_linger) pool.hand_on_work();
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
// Posts the followers that are due, but for one that goes to `released` if that is empty.
void timeline::complete(std::uint64_t position, std::shared_ptr<timeline>& released) {
  completed_ = position;
  if (position < next_alarm_) return;
  std::vector<milestone> ready;
  bool wakes_sleepers = false;
  {
    const std::lock_guard lock{mutex_};
    wakes_sleepers = position >= sleepers_alarm_;
    if (wakes_sleepers) sleepers_alarm_ = never; // threads that wake too early set it again
    std::uint64_t alarm = sleepers_alarm_;
    for (milestone& follower : followers_) {
      if (follower.position > position)
        alarm = std::min(alarm, follower.position);
      else if (released)
        ready.push_back(std::move(follower));
      else
        released = std::move(follower.line);
    }
    std::erase_if(followers_, [](const milestone& follower) { return !follower.line; });
    next_alarm_ = alarm;
  }
  if (wakes_sleepers) progressed_.notify_all();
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
  const goals wanted{{shared_from_this(), position}};
  const auto position_in = [&](const runnable* source) { return wanted.position_in(source); };
  thread_pool::helper helper{std::cref(position_in)};
  const auto made_progress = [&] {
    // A job first: commands that share their data out alike find it in the right caches.
    if (has_reached(position) || helper.join_job()) return true;
    auto next = std::static_pointer_cast<timeline>(helper.take_source());
    if (!next) return false;
    while (const std::uint64_t limit = position_in(next.get())) next = next->run_until(limit);
    if (next) thread_pool::instance().post(std::move(next));
    return true;
  };
  while (!has_reached(position))
    if (!spin_until(thread_pool::patience, made_progress)) return false;
  return true;
}

void timeline::sleep_until(std::uint64_t position) {
  std::unique_lock lock{mutex_};
  progressed_.wait(lock, [&] {
    if (has_reached(position)) return true;
    sleepers_alarm_ = std::min(sleepers_alarm_, position);
    next_alarm_ = std::min(next_alarm_.load(), position);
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
