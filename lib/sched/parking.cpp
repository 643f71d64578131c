#include "sched/parking.hpp"

#include "sched/workers.hpp"
#include "support/error.hpp"

#include <condition_variable>
#include <set>
#include <unordered_set>

namespace sheaf::sched {
namespace {

// A thread that waits behind its own host accessor may have handed it to another, which gets this long to end
// it.
constexpr std::chrono::seconds deadlock_grace{2};

struct parking_lot {
  static parking_lot& get() {
    static auto& lot = *new parking_lot;
    return lot;
  }

  std::mutex mutex;
  std::condition_variable drained;
  std::uint64_t last_serial = 0;
  // The serials of work that runs, or waits only for a thread. Work that a worker parks inherits its serial.
  std::multiset<std::uint64_t> runnable;
  // The tickets that threads are waiting for. Resolving any other ticket wakes nobody.
  std::multiset<const ticket*> awaited;
  std::condition_variable resolved;
};

constinit thread_local std::uint64_t serial_running_here = 0;
constinit thread_local bool destroying_work_here = false;

class host_step final : public parked_work {
public:
  host_step(ticket_list dependencies, std::function<void()> step)
      : dependencies_(std::move(dependencies)), step_(std::move(step)) {}

  void run(ticket& /*own*/) noexcept override {
    for (const ticket_ref& dependency : dependencies_) dependency->wait_patiently();
    if (step_) step_();
  }

private:
  ticket_list dependencies_;
  std::function<void()> step_;
};

} // namespace

// resolve() skips the mutex for a ticket that nobody watches. That is safe since a dependant sets `watched_`
// and then reads the phase, while resolve() sets the phase and then reads `watched_`: one sees the other's
// write.
void parking::park(ticket_ref own, const ticket_list& dependencies, std::unique_ptr<parked_work> work) {
  parking_lot& lot = parking_lot::get();
  parked_work* parked = work.release();
  {
    const std::scoped_lock lock(lot.mutex);
    own->watched_ = true;
    own->holder_ = {};
    for (const ticket_ref& dependency : dependencies) {
      dependency->watched_ = true;
      if (!dependency->is_pending()) continue;
      dependency->blocked_.push_back(parked);
      own->blockers_.push_back(dependency);
    }
    parked->blockers_ = own->blockers_.size();
    parked->serial_ = serial_running_here != 0 ? serial_running_here : ++lot.last_serial;
    parked->ticket_ = std::move(own);
    if (parked->blockers_ != 0) return;
    lot.runnable.insert(parked->serial_);
  }
  start(parked);
}

void parking::park(ticket_ref own, ticket_list dependencies, std::function<void()> step) {
  park(std::move(own), dependencies, std::make_unique<host_step>(dependencies, std::move(step)));
}

void parking::publish(ticket& resolved) noexcept {
  resolved.phase_ = resolved.stream_ != nullptr ? phase::issued : phase::finished;
}

void parking::resolve(ticket& resolved) noexcept {
  publish(resolved);
  if (!resolved.watched_) [[likely]]
    return;
  for (parked_work* ready : release_blocked(resolved, 0)) start(ready);
}

// Returns the work for which `resolved` was the last pending dependency. `finished_serial` is that of the
// work which has just run, or zero.
parking::work_list parking::release_blocked(ticket& resolved, std::uint64_t finished_serial) {
  parking_lot& lot = parking_lot::get();
  work_list ready;
  std::vector<ticket_ref> old_blockers;
  const std::scoped_lock lock(lot.mutex);
  ready.swap(resolved.blocked_);
  old_blockers.swap(resolved.blockers_);
  resolved.holder_ = {};
  std::erase_if(ready, [](parked_work* blocked) { return --blocked->blockers_ != 0; });
  for (const parked_work* work : ready) lot.runnable.insert(work->serial_);
  if (lot.awaited.contains(&resolved)) lot.resolved.notify_all();
  if (finished_serial != 0) {
    lot.runnable.erase(lot.runnable.find(finished_serial));
    lot.drained.notify_all();
  }
  return ready;
}

// The worker goes on with the first work that each run releases, so a chain needs one thread and no
// recursion.
void parking::start(parked_work* work) {
  post_to_worker([work] {
    for (parked_work* next = work; next != nullptr;) next = run(next);
  });
}

parked_work* parking::run(parked_work* work) {
  const ticket_ref own = std::move(work->ticket_);
  serial_running_here = work->serial_;
  work->run(*own);
  // Whoever waits for a host task may count on its captures being gone.
  destroying_work_here = true;
  delete work;
  destroying_work_here = false;

  publish(*own);
  const work_list ready = release_blocked(*own, std::exchange(serial_running_here, 0));
  for (std::size_t other = 1; other < ready.size(); ++other) start(ready[other]);
  return ready.empty() ? nullptr : ready.front();
}

void parking::await(ticket& awaited) {
  backend::refuse_forked_child();
  parking_lot& lot = parking_lot::get();
  const auto is_resolved = [&] { return !awaited.is_pending(); };
  std::unique_lock lock(lot.mutex);
  awaited.watched_ = true;
  const auto entry = lot.awaited.insert(&awaited);
  const bool stuck = !lot.resolved.wait_for(lock, deadlock_grace, is_resolved) && is_held_up_here(awaited);
  if (!stuck) lot.resolved.wait(lock, is_resolved);
  lot.awaited.erase(entry);
  if (stuck)
    fail(errc::invalid, "deadlock: this thread waits for work that cannot start until the same thread has "
                        "destroyed a host accessor, or returned from its host task");
}

bool parking::is_held_up_here(const ticket& awaited) {
  std::vector<const ticket*> open{&awaited};
  std::unordered_set<const ticket*> seen;
  while (!open.empty()) {
    const ticket* next = open.back();
    open.pop_back();
    if (next->holder_ == std::this_thread::get_id()) return true;
    for (const ticket_ref& blocker : next->blockers_)
      if (seen.insert(blocker.get()).second) open.push_back(blocker.get());
  }
  return false;
}

void parking::hold(ticket& held) {
  const std::scoped_lock lock(parking_lot::get().mutex);
  held.watched_ = true;
  held.holder_ = std::this_thread::get_id();
}

bool parking::is_held(const ticket& candidate) {
  const std::scoped_lock lock(parking_lot::get().mutex);
  return candidate.holder_ != std::thread::id();
}

bool parking::is_held_here(const ticket& candidate) {
  if (!candidate.is_pending()) return false;
  const std::scoped_lock lock(parking_lot::get().mutex);
  return candidate.holder_ == std::this_thread::get_id();
}

bool parking::is_destroying_work() noexcept { return destroying_work_here; }

void parking::drain() noexcept {
  parking_lot& lot = parking_lot::get();
  std::unique_lock lock(lot.mutex);
  lot.drained.wait(lock, [&, newest = lot.last_serial] {
    return std::all_of(lot.runnable.begin(), lot.runnable.upper_bound(newest),
                       [](std::uint64_t serial) { return serial == serial_running_here; });
  });
}

} // namespace sheaf::sched
