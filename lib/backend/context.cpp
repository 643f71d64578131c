#include "backend/context.hpp"

#include "support/error.hpp"

namespace sheaf::backend {

context::context(const std::vector<device*>& devices, sycl::async_handler handler,
                 sycl::property_list properties)
    : handler_(std::move(handler)), properties_(std::move(properties)) {
  if (devices.empty()) fail(errc::invalid, "a context needs at least one device");
  for (device* member : devices) {
    if (&member->plugin() != &devices.front()->plugin())
      fail(errc::invalid, "a context cannot hold both {} and {}, which are on different platforms",
           devices.front()->name(), member->name());
    if (!contains(*member)) devices_.push_back(member);
  }
}

void context::add_deleter(void (*function)(void*), void* user) {
  refuse_forked_child();
  if (function == nullptr) fail(errc::invalid, "a context's extended deleter cannot be null");
  const std::scoped_lock lock(mutex_);
  deleters_.push_back({function, user});
}

void context::run_deleters() noexcept {
  if (is_forked_child()) return;
  std::unique_lock lock(mutex_);
  while (!deleters_.empty()) {
    const deleter last = deleters_.back();
    deleters_.pop_back();
    lock.unlock();
    last.function(last.user);
    lock.lock();
  }
}

} // namespace sheaf::backend
