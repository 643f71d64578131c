// A buffer as the scheduler sees it: its replicas, and the work that the next access must follow.
#pragma once

#include "backend/context.hpp"
#include "memory/replicas.hpp"
#include "sched/async_errors.hpp"
#include "sched/ticket.hpp"

namespace sheaf::sched {

class buffer;
class buffer_storage;

// One accessor's claim on a buffer or sub-buffer.
struct requirement {
  std::shared_ptr<buffer> target;
  memory::replica* replica = nullptr; // where the command finds the data; its address never changes
  std::uint32_t accessor_id = 0;
  bool writes = false;
  bool needs_contents = true;
  // These two are set when the command is put in order. Contents can be fetched only once the commands that
  // wrote them have finished. If sub-buffers make those several, they are among the command's dependencies.
  ticket_ref last_writer;
  bool has_several_writers = false;
};

using requirement_list = boost::container::small_vector<requirement, 6>;

// What an accessor refers to: all of a storage's bytes, or those of a sub-buffer. It lives as long as its
// storage. Two accesses conflict if their buffers overlap and either writes.
class buffer {
public:
  buffer(buffer_storage& storage, byte_range bytes);

  // Shares the ownership of the storage.
  std::shared_ptr<buffer> shared_from_this();

  // Makes `own` the latest access to each buffer, all in one step, and adds what it must follow to
  // `dependencies`. `errors` are its queue's, if it has one.
  static void order(const ticket_ref& own, requirement_list& requirements, ticket_list& dependencies,
                    const std::shared_ptr<async_errors>& errors);
  ticket_list unfinished_accesses() const;

  // The bytes by which accesses conflict. An empty buffer counts as one byte, so it still orders commands.
  byte_range ordered_bytes() const noexcept { return replicas.size() != 0 ? bytes : byte_range{0, 1}; }

  buffer_storage& storage;
  memory::replica_set& replicas;    // the storage's
  const std::weak_ptr<void>& owner; // likewise
  const byte_range bytes;
};

// What a buffer shares with its sub-buffers and reinterpretations.
class buffer_storage : public std::enable_shared_from_this<buffer_storage> {
public:
  buffer_storage(std::size_t size, std::size_t alignment, sycl::detail::buffer_source source);

  buffer& whole() noexcept { return whole_; }
  buffer& part(byte_range bytes);
  // Sends a failed write-back to the queue that used the storage last.
  void report(std::exception_ptr error) noexcept;

  memory::replica_set replicas;
  std::atomic<int> recordings = 0; // not zero while a graph that uses the storage is being recorded
  // These two are set when the buffer is made.
  std::weak_ptr<void> owner; // the handle that the user's copies share; holding it puts off the write-back
  // From property::buffer::use_mutex. Each command holds it, with the data in the user's memory before and
  // after.
  std::mutex* user_mutex = nullptr;

private:
  friend class buffer;

  // The work that the next access to a run of bytes must follow.
  struct history {
    ticket_ref writer;
    frontier readers; // since the writer
  };

  void note_last_writers(requirement& access);
  void add_access(const ticket_ref& own, const requirement& access, ticket_list& dependencies);

  buffer whole_;

  std::mutex mutex_;                   // guards all below; several are taken in the order of their addresses
  std::map<byte_range, buffer> parts_; // an accessor may outlive its sub-buffer, so these stay
  range_map<history> histories_;
  std::shared_ptr<async_errors> errors_;
};

// What stands behind a host accessor. It brings the buffer's contents to the host, and its pending ticket
// keeps conflicting commands parked for as long as it lives.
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
  ticket_list earlier_; // later commands follow `own_` in place of these, so it resolves only after them
};

} // namespace sheaf::sched
