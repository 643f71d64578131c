#include "sched/stream.hpp"

#include "backend/runtime.hpp"
#include "memory/commands.hpp"
#include "memory/transfer.hpp"
#include "sched/command_group.hpp"

#include <array>
#include <bit>
#include <cstring>
#include <deque>

namespace sheaf::sched {
namespace {

// How many markers in a row may go unused before a stream stops recording them ahead of need.
constexpr int marker_credit_when_needed = 16;
constexpr int marker_credit_when_idle = 2;

struct stream_pool {
  static stream_pool& get() {
    static auto& pool = *new stream_pool;
    return pool;
  }

  struct orphan {
    stream* busy;
    std::shared_ptr<void> needs;
  };

  std::mutex mutex; // guards the three below
  std::vector<stream*> streams;
  std::vector<stream*> unowned;
  std::deque<orphan> orphans;
  std::atomic<bool> is_patient = true;
};

// Driver events that no ticket has.
class marker_pool {
public:
  static marker_pool& of(const backend::device& device, bool timed) {
    static auto& pools = *new std::array<std::array<marker_pool, 2>, backend::max_devices>;
    return pools[device.index()][timed ? 1 : 0];
  }

  backend::event_handle take() {
    const std::scoped_lock lock(mutex_);
    if (spare_.empty()) return {};
    backend::event_handle taken = std::move(spare_.back());
    spare_.pop_back();
    return taken;
  }

  void put(backend::event_handle marker) {
    constexpr std::size_t capacity = 256;
    const std::scoped_lock lock(mutex_);
    if (marker != nullptr && spare_.size() < capacity) spare_.push_back(std::move(marker));
  }

private:
  std::mutex mutex_;
  std::vector<backend::event_handle> spare_;
};

} // namespace

stream::stream(backend::device& device, const abi::stream_options& options, unsigned number)
    : device_(device), options_(options), handle_(backend::create_stream(device, options)), number_(number) {}

stream& stream::acquire(backend::device& device, const abi::stream_options& options,
                        std::shared_ptr<async_errors> errors) {
  stream_pool& pool = stream_pool::get();
  std::unique_lock lock(pool.mutex);
  const auto is_free = [&](const stream* each) {
    const abi::stream_options& own = each->options_;
    return &each->device_ == &device && own.priority == options.priority && own.adopt == options.adopt &&
           own.native == options.native &&
           (each->is_idle() || device.table().finish_stream(each->handle_.get(), false) == abi::status::ok);
  };
  const auto found = std::find_if(pool.unowned.rbegin(), pool.unowned.rend(), is_free);
  stream* chosen = found != pool.unowned.rend() ? *found : nullptr;
  if (chosen != nullptr) {
    pool.unowned.erase(std::prev(found.base()));
  } else {
    static std::atomic<unsigned> count = 0;
    lock.unlock(); // the first stream of a device may take as long as its context
    chosen = new stream(device, options, ++count);
    lock.lock();
    pool.streams.push_back(chosen);
  }
  chosen->is_closed_ = false;
  chosen->errors_.swap(errors);
  chosen->exposed_ = options.adopt;
  chosen->marker_credit_ = marker_credit_when_needed;
  return *chosen;
}

void stream::release(std::shared_ptr<void> needs) noexcept {
  if (backend::has_exited() || try_to_finish(false)) return end_ownership();
  if (options_.adopt) {
    std::unique_lock lock(mutex_);
    try {
      if (closing_marker_ == nullptr) closing_marker_ = backend::create_event(device_, 0);
      device_.check(device_.table().record_event(closing_marker_.get(), handle_.get()), "record an event");
      is_closed_ = true;
    } catch (...) {
      lock.unlock();
      report(std::current_exception());
      finish_patiently(nullptr); // this is the last moment at which the handle can be used
      return end_ownership();
    }
  }
  const std::scoped_lock lock(stream_pool::get().mutex);
  stream_pool::get().orphans.push_back({this, std::move(needs)});
}

// Busy orphans go to the back, and a few of them end the search, so that a call takes constant time on
// average however many there are.
void stream::collect_orphans(bool all) noexcept {
  constexpr std::size_t few = 4;
  stream_pool& pool = stream_pool::get();
  std::unique_lock lock(pool.mutex);
  std::size_t misses_left = all ? pool.orphans.size() : std::min(pool.orphans.size(), few);
  while (misses_left != 0 && !pool.orphans.empty() && !backend::has_exited()) {
    stream_pool::orphan oldest = std::move(pool.orphans.front());
    pool.orphans.pop_front();
    lock.unlock();
    const bool has_ended = oldest.busy->try_to_finish(false);
    if (has_ended) {
      oldest.busy->end_ownership();
      oldest.needs = nullptr;
    }
    lock.lock();
    if (has_ended) continue;
    pool.orphans.push_back(std::move(oldest));
    --misses_left;
  }
}

bool stream::try_to_finish(bool block) noexcept {
  try {
    return finish(block);
  } catch (...) {
    report(std::current_exception());
    return false;
  }
}

void stream::end_ownership() noexcept {
  {
    const std::scoped_lock lock(mutex_);
    partials_.clear();
  }
  disown(nullptr);
}

void stream::disown(std::shared_ptr<async_errors> later_errors) noexcept {
  const std::scoped_lock lock(stream_pool::get().mutex);
  errors_.swap(later_errors); // dropping the old errors may destroy the user's handler: not under the lock
  exposed_ = false;
  stream_pool::get().unowned.push_back(this);
}

// The ticket is a place in a spare stream that waits for the event. So the user is free to record the event
// again, or to destroy it.
ticket_ref stream::follow_native_event(backend::device& device, void* native,
                                       const sycl::async_handler& handler) {
  const backend::event_handle adopted = backend::create_event(device, 0, native);
  stream& follower = acquire(device, {}, nullptr);
  std::unique_lock lock(follower.mutex_);
  const abi::status result = device.table().stream_wait(follower.handle_.get(), adopted.get());
  ticket_ref followed = follower.append_empty();
  lock.unlock();
  follower.disown(std::make_shared<async_errors>(handler));
  device.check(result, "wait for a native event");
  return followed;
}

boost::container::small_vector<stream*, 16> stream::busy_streams() {
  boost::container::small_vector<stream*, 16> busy;
  stream_pool& pool = stream_pool::get();
  const std::scoped_lock lock(pool.mutex);
  for (stream* each : pool.streams)
    if (each->exposed_ || !each->is_idle()) busy.push_back(each);
  return busy;
}

bool stream::finish_all(const backend::plugin* plugin) noexcept {
  bool has_finished = true;
  for (stream* each : busy_streams())
    if (plugin == nullptr || &each->device_.plugin() == plugin) has_finished &= each->try_to_finish(true);
  collect_orphans(true);
  return has_finished;
}

void stream::poll_all() {
  for (stream* each : busy_streams()) each->try_to_finish(false);
  collect_orphans();
}

bool stream::is_any_busy(const backend::plugin& plugin) noexcept {
  stream_pool& pool = stream_pool::get();
  const std::scoped_lock lock(pool.mutex);
  return std::ranges::any_of(pool.streams, [&](const stream* each) {
    return &each->device_.plugin() == &plugin && !each->is_idle();
  });
}

bool stream::are_all_quiet(const backend::plugin& plugin) noexcept {
  return std::ranges::none_of(busy_streams(),
                              [&](const stream* each) { return &each->device_.plugin() == &plugin; });
}

void stream::lose_patience() noexcept { stream_pool::get().is_patient = false; }

void stream::issue(ticket& own, command_group& submission) {
  boost::container::small_vector<abi::event_object*, ticket_list::static_capacity> waits;
  for (const ticket_ref& dependency : submission.dependencies)
    if (dependency->on_stream() != this && !dependency->is_finished())
      waits.push_back(dependency->on_stream()->marker_of(*dependency));

  const std::scoped_lock lock(mutex_);
  mark_tail_if_watched();
  try {
    for (abi::event_object* marker : waits)
      device_.check(device_.table().stream_wait(handle_.get(), marker), "make a command wait for another");
    if (submission.partials.size != 0) bind_partials(submission);
    submit(own, submission);
  } catch (...) {
    submission.dependencies.push_back(append_empty());
    throw;
  }
  place(own);
}

void stream::submit(ticket& own, command_group& submission) {
  backend::event_handle start;
  if (own.timing_ != nullptr) start = record_marker(true);

  if (submission.kind == operation::native) {
    native_call call(device_, submission);
    const abi::command native = call.command();
    const abi::status result = device_.table().submit(handle_.get(), &native);
    call.rethrow_failure();
    device_.check(result, "run a native command");
  }
  for (const abi::command& command : submission.commands()) {
    const abi::status result = device_.table().submit(handle_.get(), &command);
    if (result != abi::status::ok) [[unlikely]]
      throw device_.plugin().error(result, "submit " + std::string(submission.name()));
  }

  if (own.timing_ == nullptr) return;
  own.timing_->start_marker = start.release();
  try {
    own.marker_ = record_marker(true).release();
  } catch (...) {
    report(std::current_exception()); // the command runs all the same
  }
}

void stream::bind_partials(command_group& submission) {
  constexpr std::size_t least_size = std::size_t{64} << 10;
  if (partials_.empty() || partials_.back().get_deleter().shape.size < submission.partials.size) {
    const std::size_t size = std::bit_ceil(std::max(submission.partials.size, least_size));
    partials_.push_back(
        memory::allocate({&device_, abi::memory_kind::device, size}, "a reduction's partial results"));
    partials_are_dirty_ = true;
  }
  void* address = partials_.back().get();
  if (partials_are_dirty_) {
    const std::uint32_t zero = 0;
    const abi::command clear =
        memory::fill_region(memory::bytes_at(address, partials_request::zeroed_size), &zero, sizeof zero);
    device_.check(device_.table().submit(handle_.get(), &clear),
                  "clear the memory for a reduction's partial results");
    partials_are_dirty_ = false;
  }
  std::memcpy(submission.bytes.data() + submission.partials.offset, &address, sizeof address);
}

// Called before a command is issued. If something still refers to the previous command's ticket, it may wait
// for that later, and a marker recorded only then would also cover this command and all after it. So the
// marker is recorded now. In a chain nobody uses those markers, and each costs a driver call; so every unused
// one lowers `marker_credit_`, at zero the stream stops recording them, and a marker that is missed restores
// the credit.
void stream::mark_tail_if_watched() {
  if (tail_ == nullptr || tail_->references_.load(std::memory_order_relaxed) == 1) return;
  if (marker_credit_.load(std::memory_order_relaxed) > 0 && tail_->marker_ == nullptr &&
      !has_finished(tail_->sequence_))
    tail_->marker_ = record_marker(tail_->timing_ != nullptr).release();
}

backend::event_handle stream::record_marker(bool timed) {
  backend::event_handle marker = marker_pool::of(device_, timed).take();
  if (marker == nullptr) marker = backend::create_event(device_, timed ? abi::event_timed : 0U);
  device_.check(device_.table().record_event(marker.get(), handle_.get()), "record an event");
  return marker;
}

abi::event_object* stream::marker_of(ticket& issued) {
  issued.marker_used_.store(true, std::memory_order_relaxed);
  if (abi::event_object* marker = issued.marker_) return marker;
  const std::scoped_lock lock(mutex_);
  if (issued.marker_ == nullptr) {
    if (is_closed_) return closing_marker_.get();
    if (!ends_with(issued)) marker_credit_ = marker_credit_when_needed;
    issued.marker_ = record_marker(issued.timing_ != nullptr).release();
  }
  return issued.marker_;
}

void stream::recycle_markers(ticket& dead) noexcept {
  if (backend::is_forked_child()) return;
  marker_pool& pool = marker_pool::of(device_, dead.timing_ != nullptr);
  pool.put({dead.marker_, {&device_.plugin()}});
  if (dead.timing_ != nullptr)
    pool.put({dead.timing_->start_marker, {&device_.plugin()}});
  else if (dead.marker_used_)
    marker_credit_ = marker_credit_when_needed;
  else if (marker_credit_ > 0)
    --marker_credit_;
}

void stream::place(ticket& own) {
  own.stream_ = this;
  own.sequence_ = issued_.load(std::memory_order_relaxed) + 1;
  issued_.store(own.sequence_, std::memory_order_release);
  tail_ = &own;
}

ticket_ref stream::append_empty() {
  ticket_ref empty = ticket::make(&device_, phase::issued);
  place(*empty);
  return empty;
}

ticket_ref stream::checkpoint() {
  if (is_idle() && !exposed_) return nullptr;
  const std::scoped_lock lock(mutex_);
  return exposed_ ? append_empty() : tail_;
}

template <typename Ask> bool stream::finish_up_to(std::uint64_t sequence, Ask ask) {
  bool finished = false;
  if (std::exception_ptr fault = memory::finish_with(device_, "finish submitted work", finished, ask)) {
    partials_are_dirty_ = true;
    report(std::move(fault));
  }
  if (!finished) return false;
  std::uint64_t known = finished_.load(std::memory_order_relaxed);
  while (known < sequence && !finished_.compare_exchange_weak(known, sequence, std::memory_order_acq_rel)) {
  }
  return true;
}

bool stream::finish(bool block) {
  const std::uint64_t sequence = issued_.load(std::memory_order_acquire);
  if (has_finished(sequence) && !exposed_) return true;
  if (block && marker_credit_ < marker_credit_when_idle) marker_credit_ = marker_credit_when_idle;
  return finish_up_to(sequence, [&] {
    return is_closed_ ? device_.table().finish_event(closing_marker_.get(), block)
                      : device_.table().finish_stream(handle_.get(), block);
  });
}

bool stream::finish(ticket& issued, bool block) {
  if (has_finished(issued.sequence_)) return true;
  const bool has_marker = issued.marker_ != nullptr;
  if (!has_marker && !ends_with(issued)) marker_credit_ = marker_credit_when_needed;
  // Without a marker, a poll might never see the end of a stream that others keep busy.
  if (!has_marker && (block || ends_with(issued))) return finish(block);
  abi::event_object* marker = marker_of(issued);
  return finish_up_to(issued.sequence_, [&] { return device_.table().finish_event(marker, block); });
}

// A driver may refuse for a while, as CUDA does while the user captures the stream.
void stream::finish_patiently(ticket* issued) noexcept {
  constexpr std::chrono::milliseconds pause{5};
  for (bool is_first = true; is_first || stream_pool::get().is_patient; is_first = false) {
    try {
      if (issued != nullptr ? finish(*issued, true) : finish(true)) return;
    } catch (...) {
      if (is_first) report(std::current_exception());
    }
    std::this_thread::sleep_for(pause);
  }
}

void stream::report(std::exception_ptr fault) {
  std::unique_lock lock(stream_pool::get().mutex);
  const std::shared_ptr<async_errors> errors = errors_;
  lock.unlock();
  // Without an owner, the stream has been finished since, and this fault was reported then.
  if (errors != nullptr) errors->report_fault(std::move(fault));
}

void* stream::expose() {
  exposed_ = true;
  return device_.table().native_stream(handle_.get());
}

} // namespace sheaf::sched
