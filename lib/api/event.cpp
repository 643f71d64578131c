#include <sycl/device.hpp>
#include <sycl/event.hpp>

#include "sched/stream.hpp"
#include "support/error.hpp"

namespace sycl {
namespace {

using sheaf::sched::async_errors;
using sheaf::sched::phase;
using sheaf::sched::ticket;

ticket& profiled_ticket(ticket* of) {
  if (of == nullptr || of->times() == nullptr || !of->times()->profiled)
    sheaf::fail(errc::invalid,
                "the event has no profile: that needs a command that ran on a queue with "
                "property::queue::enable_profiling, and for a graph, enable_profiling at finalize");
  return *of;
}

void wait_for_each(detail::event_view events) {
  for (const event& each : events)
    if (ticket* awaited = detail::impl_of(each)) awaited->wait();
  async_errors::throw_unhandled_fault();
}

// What the events depended on may have failed on other streams.
void wait_and_deliver(detail::event_view events) {
  wait_for_each(events);
  sheaf::sched::stream::poll_all();
  async_errors::throw_unhandled_fault();
  async_errors::deliver_all();
}

} // namespace

// A ticket of its own, as no two default events are equal. One that was moved from has none.
event::event() : event(ticket::make(nullptr, phase::finished).get()) {}

event::event(ticket* ticket) noexcept : reference_type(ticket) {
  if (impl_ != nullptr) impl_->add_event();
}

event::~event() {
  if (impl_ != nullptr) impl_->remove_event();
}

backend event::get_backend() const noexcept {
  if (impl_ != nullptr && impl_->device() != nullptr) return impl_->device()->plugin().id();
  try {
    return device().get_backend();
  } catch (const exception&) {
    return backend::ext_sheaf_cpu; // there is no device to ask
  }
}

std::vector<event> event::get_wait_list() const {
  std::vector<event> events;
  if (impl_ != nullptr)
    for (const sheaf::sched::ticket_ref& each : impl_->wait_list()) events.push_back(event(each.get()));
  return events;
}

void event::wait() const { wait_for_each(*this); }
void event::wait(const std::vector<event>& events) { wait_for_each(events); }
void event::wait_and_throw() const { wait_and_deliver(*this); }
void event::wait_and_throw(const std::vector<event>& events) { wait_and_deliver(events); }

info::event_command_status event::answer(info::event::command_execution_status) const {
  if (impl_ == nullptr || impl_->poll()) return info::event_command_status::complete;
  return impl_->is_running() ? info::event_command_status::running : info::event_command_status::submitted;
}

std::uint64_t event::answer(info::event_profiling::command_submit) const {
  return profiled_ticket(impl_).submit_time();
}

std::uint64_t event::answer(info::event_profiling::command_start) const {
  return profiled_ticket(impl_).start_time();
}

std::uint64_t event::answer(info::event_profiling::command_end) const {
  return profiled_ticket(impl_).end_time();
}

} // namespace sycl
