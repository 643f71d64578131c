#include "sched/queue.hpp"

#include "backend/runtime.hpp"
#include "program/first_release.hpp"
#include "sched/chores.hpp"
#include "sched/parking.hpp"
#include "sched/traced_commands.hpp"
#include "support/error.hpp"
#include "support/trace.hpp"

namespace sheaf::sched {
namespace {

std::atomic<std::uint64_t> last_queue_id = 0;

bool needs_copy(const requirement& access) {
  return access.needs_contents && access.target->replicas.is_stale(*access.replica, access.target->bytes);
}

bool writers_have_finished(const requirement& access) {
  return !access.has_several_writers && (access.last_writer == nullptr || access.last_writer->is_finished());
}

void wait_for_writers(const requirement& access, const command_group& submission) {
  if (access.has_several_writers)
    for (const ticket_ref& dependency : submission.dependencies) dependency->wait();
  else if (access.last_writer != nullptr)
    access.last_writer->wait();
}

void mark_writes(const command_group& submission) noexcept {
  for (const requirement& access : submission.requirements)
    if (access.writes) access.target->replicas.mark_written(*access.replica, access.target->bytes);
}

// A worker frees the memory if the driver could make the caller wait for other kernels.
bool postpone_free(const backend::device& device) noexcept {
  if (backend::has_exited() || !stream::is_any_busy(device.plugin())) return false;
  parking::park(ticket::make(nullptr), {}, memory::free_postponed_blocks);
  return true;
}

void hook_into_runtime() {
  backend::at_exit([]() noexcept {
    stream::lose_patience();
    drain();
  });
  program::wait_before_unloading(drain);
  memory::postpone_frees_with(postpone_free);
}

// Holds the user's mutexes (property::buffer::use_mutex) around one command. While a mutex is free the user
// may read and change their memory, so that counts as the latest contents before the command, and is updated
// after it.
class user_locks {
public:
  explicit user_locks(const command_group& submission) {
    std::vector<std::mutex*> mutexes;
    for (const requirement& access : submission.requirements) {
      std::mutex* const user_mutex = access.target->storage.user_mutex;
      if (user_mutex == nullptr || submission.holds_buffers) continue;
      wait_for_writers(access, submission);
      guarded_.push_back(access.target.get());
      if (std::ranges::find(mutexes, user_mutex) == mutexes.end()) mutexes.push_back(user_mutex);
    }
    std::ranges::sort(mutexes);
    for (std::mutex* each : mutexes) locks_.emplace_back(*each);
    copy_back(); // a graph, or a failure, may have left the contents elsewhere
    for (const buffer* each : guarded_)
      each->replicas.mark_written(each->replicas.locate(nullptr), each->bytes);
  }

  bool empty() const noexcept { return guarded_.empty(); }
  void copy_back() const {
    for (const buffer* each : guarded_)
      each->replicas.make_current(each->replicas.locate(nullptr), each->bytes);
  }

private:
  std::vector<const buffer*> guarded_;
  std::vector<std::unique_lock<std::mutex>> locks_;
};

} // namespace

class queue::parked_command final : public parked_work {
public:
  parked_command(std::shared_ptr<queue> owner, command_group&& submission)
      : owner_(std::move(owner)), submission_(std::move(submission)) {}

  const ticket_list& dependencies() const noexcept { return submission_.dependencies; }

  void run(ticket& own) noexcept override {
    try {
      owner_->run(own, submission_);
    } catch (...) {
      owner_->errors_->report(std::current_exception());
      for (const ticket_ref& dependency : submission_.dependencies) dependency->wait_patiently();
    }
  }

private:
  std::shared_ptr<queue> owner_;
  command_group submission_;
};

queue::queue(backend::device& device, std::shared_ptr<backend::context> context,
             const sycl::async_handler& handler, sycl::property_list properties, const options& chosen)
    : id_(++last_queue_id), device_(device), context_(std::move(context)), properties_(std::move(properties)),
      options_(chosen), errors_(std::make_shared<async_errors>(handler ? handler : context_->handler())) {
  backend::refuse_forked_child();
  if (!context_->contains(device))
    fail(errc::invalid, "cannot make a queue for {}: the device is not in the given context", device.name());
  [[maybe_unused]] static const bool is_hooked = (hook_into_runtime(), true);
  stream::collect_orphans();
}

queue::~queue() {
  if (backend::is_forked_child()) return;
  // Release 0.1 waited here and said so, and code that was built by it may count on that.
  if (!backend::has_exited() && !std::ranges::all_of(streams_, &stream::is_idle) &&
      program::has_first_release_code())
    for (stream* each : streams_) each->try_to_finish(true);
  // The work may use the context's device globals, and whatever its extended deleters destroy.
  for (stream* each : streams_) each->release(context_);
  errors_->close();
}

ticket_ref queue::submit(command_group& submission) {
  backend::refuse_forked_child();
  if (has_recorder_.load(std::memory_order_acquire)) [[unlikely]]
    if (const std::shared_ptr<recorder> graph = current_recorder()) return graph->record(*this, submission);
  for (const ticket_ref& dependency : submission.dependencies) {
    if (dependency->recorded() == nullptr) continue;
    if (const std::shared_ptr<recorder> graph = dependency->recorded()->graph.lock())
      return graph->record(*this, submission);
    fail(errc::invalid, "the command depends on an event of a graph that has been destroyed");
  }
  if (submission.parts == nullptr) return enqueue(submission);
  const std::shared_ptr<composite> parts = std::move(submission.parts);
  return parts->submit(*this, submission);
}

ticket_ref queue::enqueue(command_group& submission) {
  if (!submission.epilogue) [[likely]]
    return enqueue_step(submission);
  command_group epilogue;
  epilogue.kind = operation::host_task;
  epilogue.can_be_profiled = submission.can_be_profiled;
  epilogue.host_function = [step = std::exchange(submission.epilogue, nullptr)](const host_call&) { step(); };
  const ticket_ref first = enqueue_step(submission);
  epilogue.dependencies.push_back(first);
  ticket_ref last = enqueue_step(epilogue);
  last->start_with(first);
  return last;
}

ticket_ref queue::enqueue_step(command_group& submission) {
  ticket_ref own = ticket::make(&device_);
  const bool profiled = options_.profiling && submission.can_be_profiled;
  std::optional<trace::span> traced;
  if (profiled || trace::enabled()) [[unlikely]] {
    own->start_timing(profiled);
    if (trace::enabled()) {
      traced.emplace("submit", submission.name());
      if (submission.kind != operation::host_task) traced_commands::add(own, submission);
    }
  }

  try {
    std::unique_lock lock(mutex_);
    put_in_order(own, submission);
    const readiness ready = readiness_of(submission);
    if (ready == readiness::at_once) [[likely]] {
      choose_stream(submission).issue(*own, submission);
      mark_writes(submission);
    } else {
      options_.in_order ? void(gate_ = own) : unissued_.add(own);
      lock.unlock();
      if (ready == readiness::must_wait) {
        auto parked = std::make_unique<parked_command>(shared_from_this(), std::move(submission));
        const ticket_list& dependencies = parked->dependencies();
        parking::park(own, dependencies, std::move(parked));
        return own;
      }
      run(*own, submission);
    }
    parking::resolve(*own);
  } catch (...) {
    // Later commands follow a failed one in place of its dependencies, so its ticket must still cover them.
    parking::park(own, std::move(submission.dependencies));
    throw;
  }
  return own;
}

// Adds the dependencies that the queue's order, its barriers and the buffers imply.
void queue::put_in_order(const ticket_ref& own, command_group& submission) {
  if (gate_ != nullptr) {
    if (options_.in_order ? gate_->is_pending() : !gate_->is_finished())
      submission.dependencies.push_back(gate_);
    else
      gate_ = nullptr;
  }
  if (submission.kind == operation::barrier && !options_.in_order) {
    if (submission.follows_queue) {
      for (const ticket_ref& earlier : unissued_.tickets()) submission.dependencies.push_back(earlier);
      for (stream* each : streams_)
        if (ticket_ref tail = each->checkpoint()) submission.dependencies.push_back(std::move(tail));
      unissued_.clear();
    }
    gate_ = own;
  }
  if (!submission.requirements.empty() && !submission.holds_buffers)
    buffer::order(own, submission.requirements, submission.dependencies, errors_);
}

// Unfinished work of another plugin, which no stream of this queue's can wait for.
bool queue::is_foreign(const ticket& issued) const noexcept {
  return !issued.is_finished() && &issued.device()->plugin() != &device_.plugin();
}

queue::readiness queue::readiness_of(const command_group& submission) const {
  if (submission.kind == operation::host_task) return readiness::must_wait;
  for (const ticket_ref& dependency : submission.dependencies)
    if (dependency->is_pending() || is_foreign(*dependency)) return readiness::must_wait;

  // A copy may be of pageable memory, and a native command runs the user's code.
  bool may_block = submission.kind == operation::copy || submission.kind == operation::native;
  for (const requirement& access : submission.requirements) {
    if (access.target->storage.user_mutex != nullptr) return readiness::must_wait;
    if (!needs_copy(access)) continue;
    if (!writers_have_finished(access)) return readiness::must_wait;
    may_block = true;
  }
  return may_block ? readiness::may_block : readiness::at_once;
}

// A command goes behind a dependency that is last on its stream, where it needs no driver event to follow it.
// Other commands spread over the streams, so that they can overlap.
stream& queue::choose_stream(const command_group& submission) {
  if (streams_.empty()) return add_stream();
  if (options_.in_order || options_.streams.adopt) return *streams_.front();
  for (const ticket_ref& dependency : submission.dependencies)
    for (stream* each : streams_)
      if (each->ends_with(*dependency)) return *each;
  if (const auto idle = std::ranges::find_if(streams_, &stream::is_idle); idle != streams_.end())
    return **idle;
  if (streams_.size() < max_streams) return add_stream();
  return *streams_[next_stream_++ % max_streams];
}

stream& queue::add_stream() {
  return *streams_.emplace_back(&stream::acquire(device_, options_.streams, errors_));
}

// Runs a command that was not issued at once, when none of its dependencies is pending. On the submitting
// thread (readiness::may_block), all that it would wait for has finished already.
void queue::run(ticket& own, command_group& submission) {
  const bool on_host = submission.kind == operation::host_task;
  for (const ticket_ref& dependency : submission.dependencies)
    if (on_host || is_foreign(*dependency)) dependency->wait_patiently();
  if (on_host && options_.in_order)
    for (stream* each : streams()) each->finish_patiently(nullptr);
  if (submission.kernel != nullptr) submission.kernel->check_loaded();
  if (submission.unloadable != nullptr) submission.unloadable->check_loaded();

  const user_locks locks(submission);
  for (const requirement& access : submission.requirements) {
    if (!needs_copy(access)) continue;
    wait_for_writers(access, submission);
    access.target->replicas.make_current(*access.replica, access.target->bytes);
  }
  if (on_host) {
    run_host_task(own, submission);
  } else {
    std::unique_lock lock(mutex_);
    stream& chosen = choose_stream(submission);
    lock.unlock();
    chosen.issue(own, submission);
    mark_writes(submission);
    if (!locks.empty()) chosen.finish_patiently(&own);
  }
  locks.copy_back();
}

void queue::run_host_task(ticket& own, command_group& submission) {
  const trace::span traced("host task", "host task");
  std::optional<backend::native_scope> scope;
  stream* shared = submission.uses_interop ? &main_stream() : nullptr;
  if (shared != nullptr) scope.emplace(device_);
  const host_call call{device_, submission, shared != nullptr ? shared->expose() : nullptr};

  mark_writes(submission);
  parking::hold(own);
  timing* times = own.times();
  if (times != nullptr) times->started = trace::now();
  try {
    submission.host_function(call);
  } catch (...) {
    errors_->report(std::current_exception());
  }
  // Commands that follow need not be on the stream where the task has left native work.
  if (shared != nullptr) shared->finish_patiently(nullptr);
  if (times != nullptr) times->ended = trace::now();
}

ticket_list queue::unissued_tickets() {
  backend::refuse_forked_child();
  const std::scoped_lock lock(mutex_);
  if (!unissued_.tickets().empty()) unissued_.prune();
  ticket_list tickets = unissued_.tickets();
  if (gate_ != nullptr) tickets.push_back(gate_);
  return tickets;
}

queue::stream_list queue::streams() {
  const std::scoped_lock lock(mutex_);
  return streams_;
}

void queue::wait() {
  if (has_recorder_ && current_recorder() != nullptr)
    fail(errc::invalid, "cannot wait for a queue while it is recording a graph");
  // The latest ticket first: if they form a chain, this thread then sleeps only once.
  for (ticket_list tickets = unissued_tickets(); !tickets.empty(); tickets.pop_back())
    if (tickets.back()->is_pending()) parking::await(*tickets.back());
  attend_to_chores(device_);
  for (stream* each : streams()) each->finish(true);
  attend_to_chores(device_);
}

bool queue::has_pending_commands() {
  backend::refuse_forked_child();
  const std::scoped_lock lock(mutex_);
  return (gate_ != nullptr && gate_->is_pending()) || unissued_.has_pending();
}

bool queue::is_empty() {
  return !has_pending_commands() &&
         std::ranges::all_of(streams(), [](stream* each) { return each->finish(false); });
}

stream& queue::main_stream() {
  backend::refuse_forked_child();
  const std::scoped_lock lock(mutex_);
  return streams_.empty() ? add_stream() : *streams_.front();
}

std::shared_ptr<recorder> queue::current_recorder() {
  const std::scoped_lock lock(mutex_);
  return recorder_.lock();
}

bool queue::replace_recorder(const recorder* expected, const std::shared_ptr<recorder>& next) {
  std::shared_ptr<recorder> current; // may be the last owner, so outlives the lock
  const std::scoped_lock lock(mutex_);
  current = recorder_.lock();
  if (current.get() != expected) return false;
  recorder_ = next;
  has_recorder_ = next != nullptr;
  return true;
}

void drain() noexcept {
  if (backend::is_forked_child() || backend::has_exited()) return;
  parking::drain();
  stream::finish_all();
  memory::free_postponed_blocks();
  if (trace::enabled()) traced_commands::flush();
}

} // namespace sheaf::sched
