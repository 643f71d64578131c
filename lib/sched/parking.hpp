// Work that cannot be issued yet, because it waits for the host. Plugins never see such a wait, so all that
// has been issued finishes by itself. One mutex guards everything here; work that is issued at once never
// takes it.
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
  std::size_t blockers_ = 0;
  std::uint64_t serial_ = 0;
};

class parking {
public:
  static void park(ticket_ref own, const ticket_list& dependencies, std::unique_ptr<parked_work> work);
  // Resolves `own` when `dependencies` have finished and `step`, if any, has run. It must not throw.
  static void park(ticket_ref own, ticket_list dependencies, std::function<void()> step = {});

  // Ends a ticket's pending phase: it is issued if it has a place in a stream, and otherwise finished.
  static void resolve(ticket& resolved) noexcept;

  // Returns once the ticket is resolved. Throws errc::invalid if this thread goes on holding it up.
  static void await(ticket& awaited);

  // Says that a pending ticket stands for what this thread is doing, or for a host accessor that it has.
  static void hold(ticket& held);
  static bool is_held(const ticket& candidate);
  static bool is_held_here(const ticket& candidate);

  // True while this thread destroys work whose ticket is still pending, when it must not wait for tickets.
  static bool is_destroying_work() noexcept;

  // Returns when all work parked so far has run, but for what host accessors or this thread hold up.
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
