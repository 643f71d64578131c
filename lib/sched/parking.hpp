// Holds work that cannot be given to a plugin yet, because it waits for a host task, a host accessor or
// another plugin. A plugin never sees such a wait, so whatever has been issued finishes by itself. One mutex
// guards everything here; a command that is issued at once never takes it.
#pragma once

#include "sched/ticket.hpp"

#include <functional>

namespace sheaf::sched {

class parked_work {
public:
  virtual ~parked_work() = default;
  // On a worker thread, once none of its dependencies is pending. Afterwards the work is destroyed, and then
  // its ticket is resolved.
  virtual void run(ticket& own) noexcept = 0;

private:
  friend class parking;

  ticket_ref ticket_;
  std::size_t blockers_ = 0; // dependencies that are still pending
  std::uint64_t serial_ = 0; // rises with each parking, so that drain() can ignore later work
};

class parking {
public:
  // Runs `work` on a worker once no dependency is pending. `own` is the work's pending ticket.
  static void park(ticket_ref own, const ticket_list& dependencies, std::unique_ptr<parked_work> work);
  // Resolves `own` when `dependencies` have finished and `step`, if any, has run. `step` must not throw.
  static void park(ticket_ref own, ticket_list dependencies, std::function<void()> step = {});

  // Ends a ticket's pending phase: it is issued if it has a place in a stream, and otherwise finished.
  static void resolve(ticket& resolved) noexcept;

  // Returns once the ticket is no longer pending. Throws errc::invalid after two seconds if the ticket waits
  // for one that the calling thread holds.
  static void await(ticket& awaited);

  // Notes that a pending ticket cannot resolve until the calling thread acts: it is that of the host task
  // which the thread runs, or of a host accessor that it has made. This is how deadlocks are found.
  static void hold(ticket& held);
  static bool is_held(const ticket& candidate);
  static bool is_held_here(const ticket& candidate);

  // True while this thread destroys a host task's captures. The task's ticket is still pending then, so a
  // destructor that waited for pending work could wait for itself.
  static bool is_destroying_work() noexcept;

  // Waits for the work that has been parked so far, except what a host accessor or the calling thread holds
  // up.
  static void drain() noexcept;

private:
  using work_list = std::vector<parked_work*>;

  static void publish(ticket& resolved) noexcept;
  static work_list release_blocked(ticket& resolved, std::uint64_t finished_serial);
  static void start(parked_work* work);
  static parked_work* run(parked_work* work);
  static bool is_held_up_here(const ticket& awaited);
};

} // namespace sheaf::sched
