#include "sched/async_errors.hpp"

#include <sycl/detail/reference_type.hpp>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <mutex>

namespace sheaf::sched {
namespace {

struct undelivered_error {
  std::shared_ptr<async_errors> owner;
  std::exception_ptr error;
  bool is_unhandled_fault;
};

struct error_list {
  static error_list& get() {
    static auto& list = *new error_list;
    return list;
  }

  std::mutex mutex;
  std::vector<undelivered_error> errors;
  std::atomic<bool> may_hold_errors = false; // spares a correct program the lock
};

// Removes the errors that `wanted` accepts, oldest first.
template <typename Predicate> std::vector<std::exception_ptr> take_errors(Predicate wanted) {
  error_list& list = error_list::get();
  std::vector<std::exception_ptr> taken;
  if (!list.may_hold_errors) return taken;
  std::vector<undelivered_error> all; // outlives the lock: it may hold the last of a user's handler
  const std::scoped_lock lock(list.mutex);
  all.swap(list.errors);
  for (undelivered_error& each : all) {
    if (wanted(each))
      taken.push_back(std::move(each.error));
    else
      list.errors.push_back(std::move(each));
  }
  list.may_hold_errors = !list.errors.empty();
  return taken;
}

void print_error(const char* heading, const std::exception_ptr& error) noexcept {
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& known) {
    std::fprintf(stderr, "sheaf: %s: %s\n", heading, known.what());
  } catch (...) {
    std::fprintf(stderr, "sheaf: %s: an exception that is no std::exception\n", heading);
  }
}

} // namespace

void async_errors::add(std::exception_ptr error, bool is_fault) noexcept {
  error_list& list = error_list::get();
  std::unique_lock lock(list.mutex);
  list.errors.push_back({shared_from_this(), std::move(error), is_fault && !handler_});
  list.may_hold_errors = true;
  if (!closed_) return;
  lock.unlock();
  close();
}

void async_errors::deliver() {
  auto errors = take_errors([this](const undelivered_error& each) { return each.owner.get() == this; });
  if (errors.empty()) return;
  if (handler_) return handler_(sycl::detail::from_impl<sycl::exception_list>(std::move(errors)));
  for (const std::exception_ptr& error : errors)
    print_error("asynchronous error in a queue that has no async_handler", error);
  std::terminate();
}

void async_errors::close() noexcept {
  {
    const std::scoped_lock lock(error_list::get().mutex);
    closed_ = true;
  }
  try {
    deliver();
  } catch (...) {
    print_error("an async_handler threw after its queue had ended", std::current_exception());
  }
}

void async_errors::deliver_all() {
  std::vector<std::shared_ptr<async_errors>> owners;
  take_errors([&](const undelivered_error& each) {
    if (std::ranges::find(owners, each.owner) == owners.end()) owners.push_back(each.owner);
    return false;
  });
  for (const std::shared_ptr<async_errors>& owner : owners) owner->deliver();
}

// Faults after the first are its echoes.
void async_errors::throw_unhandled_fault() {
  const auto faults = take_errors([](const undelivered_error& each) { return each.is_unhandled_fault; });
  if (!faults.empty()) std::rethrow_exception(faults.front());
}

} // namespace sheaf::sched
