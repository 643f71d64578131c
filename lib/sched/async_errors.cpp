#include "sched/async_errors.hpp"

#include <sycl/detail/reference_type.hpp>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <mutex>
#include <set>
#include <utility>

namespace sheaf::sched {
namespace {

// The queues that have errors waiting. Being listed keeps them alive. No call looks at the errors of queues
// that it does not concern, so errors that nobody collects do not slow later waits.
struct error_register {
  static error_register& get() {
    static auto& instance = *new error_register;
    return instance;
  }

  void note_changes() {
    has_errors = !with_errors.empty() || !with_faults.empty();
    has_faults = !with_faults.empty();
  }

  std::mutex mutex;
  std::set<std::shared_ptr<async_errors>> with_errors;
  std::vector<std::shared_ptr<async_errors>> with_faults;   // unhandled ones, by the age of the first
  std::atomic<bool> has_errors = false, has_faults = false; // spare a correct program the lock
};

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
  error_register& all = error_register::get();
  std::unique_lock lock(all.mutex);
  if (is_fault && !handler_) {
    if (unhandled_faults_.empty()) all.with_faults.push_back(shared_from_this());
    unhandled_faults_.push_back(std::move(error));
  } else {
    all.with_errors.insert(shared_from_this());
    undelivered_.push_back(std::move(error));
  }
  all.note_changes();
  if (!closed_) return;
  lock.unlock();
  close();
}

void async_errors::deliver() {
  error_register& all = error_register::get();
  if (!all.has_errors) return;
  const std::shared_ptr<async_errors> self = shared_from_this();
  std::unique_lock lock(all.mutex);
  std::vector<std::exception_ptr> errors = std::exchange(undelivered_, {});
  std::ranges::move(std::exchange(unhandled_faults_, {}), std::back_inserter(errors));
  all.with_errors.erase(self);
  std::erase(all.with_faults, self);
  all.note_changes();
  lock.unlock();
  if (errors.empty()) return;
  if (handler_) return handler_(sycl::detail::from_impl<sycl::exception_list>(std::move(errors)));
  for (const std::exception_ptr& error : errors)
    print_error("asynchronous error in a queue that has no async_handler", error);
  std::terminate();
}

void async_errors::close() noexcept {
  {
    const std::scoped_lock lock(error_register::get().mutex);
    closed_ = true;
  }
  try {
    deliver();
  } catch (...) {
    print_error("an async_handler threw after its queue had ended", std::current_exception());
  }
}

void async_errors::deliver_all() {
  error_register& all = error_register::get();
  if (!all.has_errors) return;
  std::unique_lock lock(all.mutex);
  std::vector owners(all.with_errors.begin(), all.with_errors.end());
  owners.insert(owners.end(), all.with_faults.begin(), all.with_faults.end());
  lock.unlock();
  for (const std::shared_ptr<async_errors>& owner : owners) owner->deliver();
}

// Faults after the first are its echoes, and are dropped.
void async_errors::throw_unhandled_fault() {
  error_register& all = error_register::get();
  if (!all.has_faults) return;
  const std::scoped_lock lock(all.mutex);
  const std::vector<std::shared_ptr<async_errors>> owners = std::exchange(all.with_faults, {});
  all.note_changes();
  if (owners.empty()) return;
  const std::exception_ptr first = owners.front()->unhandled_faults_.front();
  for (const std::shared_ptr<async_errors>& owner : owners) owner->unhandled_faults_.clear();
  std::rethrow_exception(first);
}

} // namespace sheaf::sched
