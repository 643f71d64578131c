// The one submission path. A command is put in order under the queue's mutex, and then issued on the
// caller's thread; or, if it must wait for the host, parked and issued by a worker through the same code.
#pragma once

#include "sched/command_group.hpp"
#include "sched/stream.hpp"

#include <boost/container/static_vector.hpp>

#include <optional>

namespace sheaf::sched {

// Takes the submissions of a recording queue, and those that depend on one of its recorded tickets.
class recorder {
public:
  virtual ~recorder() = default;
  virtual ticket_ref record(queue& source, command_group& submission) = 0;
};

class queue : public std::enable_shared_from_this<queue> {
public:
  struct options {
    bool in_order = false;
    bool profiling = false;
    abi::stream_options streams{}; // an adopted stream is the queue's only one
  };

  queue(backend::device& device, std::shared_ptr<backend::context> context,
        const sycl::async_handler& handler, sycl::property_list properties, const options& chosen);
  queue(const queue&) = delete;
  queue& operator=(const queue&) = delete;
  // Does not wait for the device. Parked work keeps its queue alive, so none is left by then.
  ~queue();

  backend::device& device() const noexcept { return device_; }
  const std::shared_ptr<backend::context>& context() const noexcept { return context_; }
  const sycl::property_list& properties() const noexcept { return properties_; }
  std::uint64_t id() const noexcept { return id_; } // from 1, and never used again
  bool is_in_order() const noexcept { return options_.in_order; }
  std::int32_t priority() const noexcept { return options_.streams.priority; }
  async_errors& errors() const noexcept { return *errors_; }

  // Records the command group if a graph wants it, and otherwise runs it. This and enqueue may move from
  // their argument, and never wait for earlier work.
  ticket_ref submit(command_group& submission);
  // Runs the command group, even while the queue records. Its `parts` are ignored.
  ticket_ref enqueue(command_group& submission);

  void wait();
  bool is_empty();

  // The only stream of an in-order queue, or the first of another.
  stream& main_stream();

  std::shared_ptr<recorder> current_recorder();
  // Does nothing and returns false unless `expected` is the current recorder. The queue refers to `next`
  // weakly.
  bool replace_recorder(const recorder* expected, const std::shared_ptr<recorder>& next);

private:
  class parked_command;
  enum class readiness {
    at_once,   // issued under the queue's mutex
    may_block, // issued on the caller's thread, but outside the mutex, since the driver or a copy may take
               // long
    must_wait, // parked
  };
  static constexpr std::size_t max_streams = 8;
  using stream_list = boost::container::static_vector<stream*, max_streams>;

  ticket_ref enqueue_step(command_group& submission);
  void put_in_order(const ticket_ref& own, command_group& submission);
  readiness readiness_of(const command_group& submission) const;
  bool is_foreign(const ticket& issued) const noexcept;
  stream& choose_stream(const command_group& submission);
  stream& add_stream();
  void run(ticket& own, command_group& submission);
  void run_host_task(ticket& own, command_group& submission);
  ticket_list unissued_tickets();
  bool has_pending_commands();
  stream_list streams();

  const std::uint64_t id_;
  backend::device& device_;
  const std::shared_ptr<backend::context> context_;
  const sycl::property_list properties_;
  const options options_;
  const std::shared_ptr<async_errors> errors_;
  std::atomic<bool> has_recorder_ = false;

  // Guards all below. It is taken before the mutexes of buffers and streams, and never held while waiting.
  std::mutex mutex_;
  stream_list streams_;
  std::size_t next_stream_ = 0;
  // Every later command follows this. Out of order it is the last barrier. In order it is the last command
  // that was not issued at once; the stream keeps the others in order.
  ticket_ref gate_;
  frontier unissued_; // of an out-of-order queue: the commands that were not issued at once
  std::weak_ptr<recorder> recorder_;
};

// Waits for all work that can finish without the calling thread.
void drain() noexcept;

} // namespace sheaf::sched
