#include <sycl/queue.hpp>

#include "api/group_builder.hpp"
#include "sched/queue.hpp"
#include "support/error.hpp"

namespace sycl {
namespace {

sheaf::sched::queue::options options_from(const property_list& properties, backend owner) {
  namespace oneapi = ext::oneapi::property::queue;
  const bool low = properties.has_property<oneapi::priority_low>();
  const bool high = properties.has_property<oneapi::priority_high>();
  if (int{low} + int{high} + int{properties.has_property<oneapi::priority_normal>()} > 1)
    sheaf::fail(errc::invalid, "a queue can have only one priority");

  sheaf::sched::queue::options options;
  options.in_order = properties.has_property<property::queue::in_order>();
  options.profiling = properties.has_property<property::queue::enable_profiling>();
  options.streams.priority = int{high} - int{low};
  options.streams.adopt = owner == backend::ext_oneapi_cuda &&
                          properties.has_property<ext::oneapi::cuda::property::queue::use_default_stream>();
  return options;
}

} // namespace

queue::queue(const device& target, const async_handler& errors, const property_list& properties)
    : queue(detail::from_impl<context>(detail::impl_of(target)->plugin().default_context()), target, errors,
            properties) {}

queue::queue(const context& owner, const device& target, const async_handler& errors,
             const property_list& properties)
    : queue(std::make_shared<sheaf::sched::queue>(*detail::impl_of(target), detail::impl_of(owner), errors,
                                                  properties,
                                                  options_from(properties, target.get_backend()))) {}

// The context's devices win a tie. If the selector prefers another device, the constructor refuses that.
device queue::select_for(const context& owner, detail::selector_view selector) {
  std::vector<device> candidates = owner.get_devices();
  for (const device& other : device::get_devices())
    if (!detail::impl_of(owner)->contains(*detail::impl_of(other))) candidates.push_back(other);
  return detail::select_device(selector, candidates);
}

backend queue::get_backend() const noexcept { return impl_->device().plugin().id(); }
context queue::get_context() const { return detail::from_impl<context>(impl_->context()); }
device queue::get_device() const { return detail::from_impl<device>(&impl_->device()); }
bool queue::is_in_order() const { return impl_->is_in_order(); }
const property_list& queue::properties() const noexcept { return impl_->properties(); }

event queue::submit_group(events after, detail::group_function function) const {
  sheaf::backend::refuse_forked_child();
  sheaf::api::group_builder builder(impl_->device(), impl_->context());
  builder.submitted_to = impl_.get();
  sheaf::sched::command_group& submission = builder.build(function, after);
  const sheaf::sched::ticket_list wait_list = submission.dependencies;
  const sheaf::sched::ticket_ref own = impl_->submit(submission);
  if (!wait_list.empty() && own->recorded() == nullptr) own->set_wait_list(wait_list);
  return detail::from_impl<event>(own.get());
}

event queue::submit_group_or(detail::group_function function, const queue& secondary) const {
  try {
    return submit_group({}, function);
  } catch (const exception&) {
    if (secondary == *this) throw;
  }
  return secondary.submit_group({}, function);
}

void queue::wait() {
  impl_->wait();
  sheaf::sched::async_errors::throw_unhandled_fault();
}

void queue::wait_and_throw() {
  wait();
  throw_asynchronous();
}

void queue::throw_asynchronous() { impl_->errors().deliver(); }

bool queue::khr_empty() const { return impl_->is_empty(); }

// Nothing is ever batched here, but a driver may hold work back until it is asked about it.
void queue::khr_flush() const { impl_->is_empty(); }

event queue::ext_oneapi_submit_barrier() {
  return submit_group({}, [](handler& commands) { commands.ext_oneapi_barrier(); });
}

event queue::ext_oneapi_submit_barrier(const std::vector<event>& wait_list) {
  return submit_group({}, [&](handler& commands) { commands.ext_oneapi_barrier(wait_list); });
}

event queue::memcpy(void* destination, const void* source, std::size_t size, events after) {
  return ext_oneapi_memcpy2d(destination, size, source, size, size, 1, after);
}

event queue::memset(void* destination, int value, std::size_t size, events after) {
  return ext_oneapi_memset2d(destination, size, value, size, 1, after);
}

event queue::prefetch(const void* address, std::size_t size, events after) {
  return submit_group(after, [&](handler& commands) { commands.prefetch(address, size); });
}

event queue::mem_advise(const void* address, std::size_t size, int advice, events after) {
  return submit_group(after, [&](handler& commands) { commands.mem_advise(address, size, advice); });
}

event queue::ext_oneapi_memcpy2d(void* destination, std::size_t destination_pitch, const void* source,
                                 std::size_t source_pitch, std::size_t width, std::size_t height,
                                 events after) {
  return submit_group(after, [&](handler& commands) {
    commands.ext_oneapi_memcpy2d(destination, destination_pitch, source, source_pitch, width, height);
  });
}

event queue::ext_oneapi_memset2d(void* destination, std::size_t pitch, int value, std::size_t width,
                                 std::size_t height, events after) {
  return submit_group(after, [&](handler& commands) {
    commands.ext_oneapi_memset2d(destination, pitch, value, width, height);
  });
}

} // namespace sycl
