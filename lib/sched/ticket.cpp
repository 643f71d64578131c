#include "sched/ticket.hpp"

#include "sched/chores.hpp"
#include "sched/parking.hpp"
#include "sched/stream.hpp"
#include "support/error.hpp"
#include "support/trace.hpp"

#include <pthread.h>

#include <algorithm>
#include <functional>

namespace sheaf::sched {
namespace {

// The memory of tickets that were destroyed on this thread, for its next ones. A pthread key frees it when
// the thread ends, because registering a thread_local's destructor takes the loader's lock, under which
// dlclose may be waiting for this thread.
struct ticket_pool {
  static constexpr unsigned capacity = 64;

  static void close(void* closed) noexcept {
    auto& pool = *static_cast<ticket_pool*>(closed);
    while (pool.count != 0) ::operator delete(pool.spare[--pool.count]);
    pool.limit = 0;
  }

  void open() noexcept {
    static pthread_key_t key;
    static const bool has_key = pthread_key_create(&key, close) == 0;
    opened = true;
    if (has_key && pthread_setspecific(key, this) == 0) limit = capacity;
  }

  void* spare[capacity];
  unsigned count, limit;
  bool opened;
};

constinit thread_local ticket_pool this_threads_tickets{};

[[noreturn]] void refuse_recorded_ticket() {
  fail(errc::invalid,
       "this event stands for a node of a graph, which does not run when it is recorded; use the "
       "event of the graph's submission");
}

std::uint64_t time_of_marker(const backend::device& device, abi::event_object* marker) {
  if (marker == nullptr) fail(errc::profiling, "the command's time could not be recorded");
  std::uint64_t time = 0;
  device.check(device.table().event_time(marker, &time), "read a command's time");
  return time;
}

} // namespace

void* ticket::operator new(std::size_t size) {
  ticket_pool& pool = this_threads_tickets;
  return pool.count != 0 ? pool.spare[--pool.count] : ::operator new(size);
}

void ticket::operator delete(void* memory) noexcept {
  ticket_pool& pool = this_threads_tickets;
  if (!pool.opened) pool.open();
  if (pool.count < pool.limit)
    pool.spare[pool.count++] = memory;
  else
    ::operator delete(memory);
}

ticket_ref ticket::make(backend::device* device, phase initial) { return new ticket(device, initial); }

ticket_ref ticket::make(backend::device* device, recorded_command node) {
  ticket_ref made = make(device, phase::recorded);
  made->recorded_ = std::make_unique<recorded_command>(std::move(node));
  return made;
}

ticket::~ticket() {
  if (stream_ != nullptr && (marker_.load(std::memory_order_relaxed) != nullptr || timing_ != nullptr))
    stream_->recycle_markers(*this);
}

void ticket::start_timing(bool profiled) {
  timing_ = std::make_unique<timing>();
  timing_->profiled = profiled;
  timing_->submitted = trace::now();
}

void ticket::start_with(const ticket_ref& first_step) noexcept {
  if (timing_ == nullptr || !timing_->profiled || first_step == this) return;
  timing_->first = first_step;
}

bool ticket::is_finished() const noexcept {
  const phase now = state();
  return now == phase::finished || (now == phase::issued && stream_->has_finished(sequence_));
}

bool ticket::poll() {
  const phase now = state();
  if (now == phase::recorded) refuse_recorded_ticket();
  return now == phase::finished || (now == phase::issued && stream_->finish(*this, false));
}

bool ticket::is_running() const {
  return state() == phase::issued ? stream_->has_finished(sequence_ - 1) : parking::is_held(*this);
}

void ticket::wait() {
  if (state() == phase::recorded) refuse_recorded_ticket();
  if (is_pending()) parking::await(*this);
  if (state() != phase::issued) return;
  attend_to_chores(*device_);
  stream_->finish(*this, true);
  attend_to_chores(*device_);
}

void ticket::wait_patiently() noexcept {
  if (state() == phase::issued) stream_->finish_patiently(this);
}

std::uint64_t ticket::submit_time() const noexcept {
  return timing_->first != nullptr ? timing_->first->submit_time() : timing_->submitted;
}

// A device's clock agrees with the host's only roughly, so the times are clamped: submit <= start <= end.
std::uint64_t ticket::start_time() {
  if (timing_->first != nullptr) return timing_->first->start_time();
  wait();
  return std::max(timing_->submitted,
                  stream_ != nullptr ? time_of_marker(*device_, timing_->start_marker) : timing_->started);
}

std::uint64_t ticket::end_time() {
  wait();
  return std::max(start_time(), stream_ != nullptr ? time_of_marker(*device_, marker_) : timing_->ended);
}

void ticket::remove_event() noexcept {
  if (events_.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  if (has_wait_list_) {
    const std::scoped_lock lock(wait_list_mutex_);
    wait_list_.clear();
  }
  intrusive_ptr_release(this); // all events together hold one reference
}

void ticket::set_wait_list(const ticket_list& dependencies) {
  wait_list_.assign(dependencies.begin(), dependencies.end());
  has_wait_list_ = true;
}

ticket_list ticket::wait_list() {
  const std::scoped_lock lock(wait_list_mutex_);
  return {wait_list_.begin(), wait_list_.end()};
}

void frontier::add(ticket_ref latest) {
  if (tickets_.size() >= prune_at_) prune();
  tickets_.push_back(std::move(latest));
}

void frontier::clear() noexcept {
  tickets_.clear();
  resolved_ = 0;
  prune_at_ = ticket_list::static_capacity;
}

bool frontier::has_pending() noexcept {
  while (resolved_ < tickets_.size() && !tickets_[resolved_]->is_pending()) ++resolved_;
  return resolved_ < tickets_.size();
}

void frontier::prune() {
  // The pending ones keep their order, at the front.
  auto issued = tickets_.begin();
  for (ticket_ref& each : tickets_)
    if (each->is_pending()) (issued++)->swap(each);
  auto end = std::remove_if(issued, tickets_.end(), std::mem_fn(&ticket::is_finished));
  const auto place_of = [](const ticket_ref& each) { return std::pair(each->on_stream(), each->sequence()); };
  std::ranges::sort(issued, end, std::greater(), place_of);
  end = std::ranges::unique(issued, end, {}, &ticket::on_stream).begin(); // leaves each stream's latest
  tickets_.erase(end, tickets_.end());
  resolved_ = 0;
  // Doubling keeps the cost of a submission constant however much is parked.
  prune_at_ = std::max(std::size_t{ticket_list::static_capacity}, 2 * tickets_.size());
}

} // namespace sheaf::sched
