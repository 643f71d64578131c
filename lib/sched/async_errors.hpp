// A queue's asynchronous errors, from when they happen until a handler receives them.
#pragma once

#include <sycl/exception.hpp>

#include <memory>
#include <vector>

namespace sheaf::sched {

class async_errors : public std::enable_shared_from_this<async_errors> {
public:
  // Without a handler, delivering an error prints it and terminates, as SYCL requires.
  explicit async_errors(sycl::async_handler handler) : handler_(std::move(handler)) {}

  void report(std::exception_ptr error) noexcept { add(std::move(error), false); }
  // For a failure of work on a device. Without a handler, the next wait throws it.
  void report_fault(std::exception_ptr fault) noexcept { add(std::move(fault), true); }

  // Passes the waiting errors to the handler.
  void deliver();
  // For the end of the queue: delivers now, and from now on delivers each error as it is reported.
  void close() noexcept;

  // Events do not know their queues, nor those of their dependencies, so they deliver for every queue.
  static void deliver_all();
  // Called after a wait, so that a program without a handler does not go on with wrong results.
  static void throw_unhandled_fault();

private:
  void add(std::exception_ptr error, bool is_fault) noexcept;

  sycl::async_handler handler_;
  // Guarded by the one mutex that all queues' errors share.
  bool closed_ = false;
  std::vector<std::exception_ptr> undelivered_;      // oldest first
  std::vector<std::exception_ptr> unhandled_faults_; // without a handler, faults come here instead
};

} // namespace sheaf::sched
