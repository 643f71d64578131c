// A plugin's in-order stream, with a count of what has been issued to it and of what is known to have
// finished. Streams live as long as the process and pass from queue to queue, so tickets can point to them.
#pragma once

#include "backend/handles.hpp"
#include "memory/allocation.hpp"
#include "sched/async_errors.hpp"
#include "sched/ticket.hpp"

namespace sheaf::sched {

struct command_group;

class stream {
public:
  // An idle stream, reused or new. Faults of its work go to `errors` until it has been released and has
  // finished.
  static stream& acquire(backend::device& device, const abi::stream_options& options,
                         std::shared_ptr<async_errors> errors);
  // Never waits. A stream that is still busy becomes an orphan: until its work is seen to have finished, it
  // serves no other queue, and keeps `needs` alive.
  void release(std::shared_ptr<void> needs) noexcept;
  // Polls a few orphans, or all, and ends those that have finished. That may run the user's code, so no lock
  // may be held.
  static void collect_orphans(bool all = false) noexcept;

  // A ticket for the latest recording of a driver event that was made elsewhere.
  static ticket_ref follow_native_event(backend::device& device, void* native,
                                        const sycl::async_handler& handler);

  // Waits for all that has been issued to the devices of `plugin`, or of every plugin. If the driver refuses
  // a wait, that goes to the stream's errors, and the result is false.
  static bool finish_all(const backend::plugin* plugin = nullptr) noexcept;
  // Collects the faults of every stream that has come to its end.
  static void poll_all();
  // From what is known already: whether any of the plugin's streams may have work.
  static bool is_any_busy(const backend::plugin& plugin) noexcept;
  // That none has, and that none has been given to the user, who may have put work of their own there.
  static bool are_all_quiet(const backend::plugin& plugin) noexcept;
  // Makes finish_patiently give up, so that a broken driver cannot keep the process from ending.
  static void lose_patience() noexcept;

  backend::device& device() const noexcept { return device_; }
  unsigned number() const noexcept { return number_; }
  bool has_finished(std::uint64_t sequence) const noexcept {
    return sequence <= finished_.load(std::memory_order_acquire);
  }
  bool is_idle() const noexcept { return has_finished(issued_.load(std::memory_order_acquire)); }
  bool ends_with(const ticket& issued) const noexcept {
    return issued.on_stream() == this && issued.sequence() == issued_.load(std::memory_order_relaxed);
  }

  // Gives the commands to the plugin and `own` their place in the stream; the caller then resolves it. Each
  // dependency must have finished, or have been issued to a stream of this plugin. If this throws, it adds a
  // dependency that covers the commands that did get through.
  void issue(ticket& own, command_group& submission);
  // A ticket for everything on the stream so far; null if that has finished.
  ticket_ref checkpoint();

  // These return whether the work has finished, well or not. They throw if the driver will not say.
  bool finish(bool block);
  bool finish(ticket& issued, bool block);
  // Like finish(), but a refusal goes to the stream's errors.
  bool try_to_finish(bool block) noexcept;
  // Waits for the ticket, or without one for the whole stream. While the driver refuses, it tries again.
  void finish_patiently(ticket* issued) noexcept;

  // The ticket's marker: a plugin's event that is reached no earlier than its command's end. If it has none,
  // one is recorded now, behind all that has been issued since.
  abi::event_object* marker_of(ticket& issued);
  void recycle_markers(ticket& dead) noexcept;

  // Gives the native stream. The user may put work there that is not counted, so from now on a wait always
  // asks the plugin.
  void* expose();

private:
  stream(backend::device& device, const abi::stream_options& options, unsigned number);

  static boost::container::small_vector<stream*, 16> busy_streams();

  void submit(ticket& own, command_group& submission);
  void bind_partials(command_group& submission);
  void mark_tail_if_watched();
  backend::event_handle record_marker(bool timed);
  void place(ticket& own);
  void end_ownership() noexcept;
  void disown(std::shared_ptr<async_errors> later_errors) noexcept;
  ticket_ref append_empty();
  template <typename Ask> bool finish_up_to(std::uint64_t sequence, Ask ask);
  void report(std::exception_ptr fault);

  backend::device& device_;
  const abi::stream_options options_;
  const backend::stream_handle handle_;
  const unsigned number_;
  std::atomic<std::uint64_t> issued_ = 0, finished_ = 0; // sequence numbers, from 1
  std::atomic<bool> exposed_ = false;
  // An adopted stream may be destroyed by its maker once its queue is gone. From then on it is closed: its
  // handle is not used, and `closing_marker_` stands for all of its work.
  std::atomic<bool> is_closed_ = false;
  backend::event_handle closing_marker_;
  std::atomic<bool> partials_are_dirty_ = false; // new, or a fault may have left a counter in it
  std::atomic<int> marker_credit_ = 0;           // see mark_tail_if_watched

  std::shared_ptr<async_errors> errors_; // guarded by the pool's mutex

  std::mutex mutex_;                    // held while the plugin is given work; guards the two below
  ticket_ref tail_;                     // of the last command issued
  std::vector<memory::block> partials_; // the last is the largest; work in flight may use the others
};

} // namespace sheaf::sched
