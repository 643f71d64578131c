// A buffer as the scheduler sees it: its replicas, and the work that the next access must follow.
#pragma once

#include "backend/context.hpp"
#include "memory/replicas.hpp"
#include "sched/async_errors.hpp"
#include "sched/ticket.hpp"

namespace sheaf::sched {

class buffer;

// One accessor's claim on a buffer.
struct requirement {
  std::shared_ptr<buffer> target;
  memory::replica* replica = nullptr; // where the command finds the data; its address never changes
  std::uint32_t accessor_id = 0;
  bool writes = false;
  bool needs_contents = true;
  ticket_ref last_writer; // set when the command is put in order
};

using requirement_list = boost::container::small_vector<requirement, 6>;

class buffer : public std::enable_shared_from_this<buffer> {
public:
  buffer(std::size_t size, std::size_t alignment, sycl::detail::buffer_source source)
      : replicas(size, alignment, std::move(source)) {}

  // Makes `own` the latest access to each buffer, all in one step, and adds what it must follow to
  // `dependencies`. `errors` are its queue's, if it has one.
  static void order(const ticket_ref& own, requirement_list& requirements, ticket_list& dependencies,
                    const std::shared_ptr<async_errors>& errors);

  ticket_list unfinished_accesses();
  // To the queue that used the buffer last.
  void report(std::exception_ptr error) noexcept;

  memory::replica_set replicas;
  std::atomic<int> recordings = 0; // the graphs that it is in and that are being recorded
  // These are set when the buffer is made. Holding `owner` puts off the write-back.
  std::weak_ptr<void> owner;
  std::mutex* user_mutex =
      nullptr; // held, with the data in the user's memory before and after, by each command

private:
  void add_access(const ticket_ref& own, requirement& access, ticket_list& dependencies);

  std::mutex mutex_; // guards all below; several are taken in the order of their addresses
  ticket_ref writer_;
  frontier readers_; // since the writer
  std::shared_ptr<async_errors> errors_;
};

// What a host accessor has: the buffer's contents on the host, and later commands parked until it ends.
class host_hold {
public:
  // Waits for earlier accesses, but not for this thread's other holds, nor for the host task that it runs.
  host_hold(std::shared_ptr<buffer> target, bool writes, bool needs_contents);
  host_hold(const host_hold&) = delete;
  host_hold& operator=(const host_hold&) = delete;
  ~host_hold() { release(); }

  std::byte* address() const noexcept { return address_; }

private:
  void release() noexcept;

  std::shared_ptr<buffer> target_;
  std::byte* address_ = nullptr;
  ticket_ref own_;
  ticket_list earlier_; // the hold stands for these too, so it ends only after them
};

} // namespace sheaf::sched
