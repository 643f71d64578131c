#include "cpu/thread_pool.hpp"

#include "cpu/device.hpp"
#include "cpu/signals.hpp"
#include "support/arithmetic.hpp"

#include <sched.h>

#include <algorithm>
#include <utility>

namespace sheaf::plugin::cpu {
namespace {

// How long work is left to a thread of the program. Waking a worker costs the waker about as much.
constexpr std::chrono::microseconds grace{4};

std::atomic<thread_pool*> started_pool{nullptr};

} // namespace

// One shared command. Its range is cut into slices, and a thread starts with the slice of its
// processor, whose caches may still hold that data from the previous command.
class thread_pool::job {
public:
  job(origin from, unsigned width, std::uint64_t begin, std::uint64_t end, std::uint64_t piece,
      const piece_function& body)
      : from{from}, begin_{begin}, end_{end}, piece_{piece}, body_{body} {
    const std::uint64_t pieces = divide_up(end - begin, piece);
    seats = static_cast<unsigned>(std::min<std::uint64_t>(width, pieces)) - 1;
    slice_count_ = std::min<unsigned>(seats + 1, max_slices);
    for (unsigned index = 0; index < slice_count_; ++index) {
      slices_[index].next.store(pieces * index / slice_count_, std::memory_order_relaxed);
      slices_[index].end = pieces * (index + 1) / slice_count_;
    }
  }

  void run_pieces(unsigned place) noexcept {
    try {
      for (unsigned step = 0; step < slice_count_; ++step) run_slice(slices_[(place + step) % slice_count_]);
    } catch (...) {
      if (!failed_.exchange(true)) error = std::current_exception();
    }
  }

  const origin from;
  std::exception_ptr error;
  unsigned seats;                  // for further threads; under the pool's lock
  std::atomic<unsigned> guests{0}; // changed under the pool's lock
  bool owner_sleeps = false;       // likewise

private:
  static constexpr unsigned max_slices = 32;
  struct alignas(cache_line) slice {
    std::atomic<std::uint64_t> next;
    std::uint64_t end;
  };

  void run_slice(slice& pieces) {
    while (pieces.next.load(std::memory_order_relaxed) < pieces.end && !failed_) {
      const std::uint64_t index = pieces.next.fetch_add(1, std::memory_order_relaxed);
      if (index >= pieces.end) return;
      const std::uint64_t first = begin_ + index * piece_;
      body_(first, std::min(first + piece_, end_));
    }
  }

  std::uint64_t begin_, end_, piece_;
  const piece_function& body_;
  std::atomic<bool> failed_{false};
  unsigned slice_count_;
  std::array<slice, max_slices> slices_;
};

thread_pool::thread_pool() : width_{device::instance().describe()->compute_units} {
  const std::vector<unsigned>& processors = device::instance().processors();
  place_of_processor_.resize(processors.back() + 1);
  for (unsigned place = 0; place < processors.size(); ++place) place_of_processor_[processors[place]] = place;
  posted_.reserve(64);
  jobs_.reserve(64);
  refuse_work_after_fork();

  // Two at least, so that a long kernel does not hold up every other stream.
  const std::lock_guard lock{lock_};
  try {
    while (workers_.size() < std::max(width_, 2U)) workers_.emplace_back([this] { work(); });
  } catch (const std::system_error&) {
    if (workers_.empty()) throw;
  }
  started_pool = this;
}

thread_pool& thread_pool::instance() {
  static thread_pool& only = *new thread_pool; // never destroyed: streams outlive static destructors
  return only;
}

void thread_pool::shut_down() {
  thread_pool* pool = started_pool.exchange(nullptr);
  if (pool == nullptr || is_forked_child) return;
  {
    const std::lock_guard lock{pool->lock_};
    pool->stopped_ = true;
  }
  pool->wake_up_.notify_all();
  for (std::thread& worker : pool->workers_) worker.join();
}

unsigned thread_pool::place_of_this_thread() const {
  const auto processor = static_cast<unsigned>(sched_getcpu());
  return processor < place_of_processor_.size() ? place_of_processor_[processor] : 0;
}

void thread_pool::post(std::shared_ptr<runnable> work) {
  std::unique_lock lock{lock_};
  if (stopped_) {
    lock.unlock();
    work->run();
    return;
  }
  posted_.push_back(std::move(work));
  ++posted_count_;
  // With all processors in use, a helper that takes the work is better than one more thread.
  if (posted_count_ > looking() && helpers_ != 0 && awake() == width_) {
    lock.unlock();
    if (spin_briefly(grace, [this] { return !has_posted_work(); })) return;
    lock.lock();
  }
  wake_workers(std::move(lock));
}

void thread_pool::share_pieces(origin from, std::uint64_t begin, std::uint64_t end, std::uint64_t piece,
                               const piece_function& body) {
  if (end - begin <= piece) {
    body(begin, end);
    return;
  }
  job shared{from, width_, begin, end, piece, body};
  {
    std::unique_lock lock{lock_};
    jobs_.push_back(&shared);
    open_seats_ += shared.seats;
    // The last processor is probably that of a thread which is submitting, and is about to wait.
    if (expects_helper_ && helpers_ == 0 && open_seats_ > looking() && awake() + 1 == width_) {
      lock.unlock();
      const bool has_come = spin_briefly(grace, [this] { return helpers_ != 0; });
      lock.lock();
      expects_helper_ = has_come;
    }
    wake_workers(std::move(lock));
  }
  shared.run_pieces(place_of_this_thread());

  std::unique_lock lock{lock_};
  std::erase(jobs_, &shared);
  close(shared);
  const auto is_deserted = [&] { return shared.guests == 0; };
  lock.unlock();
  if (!spin_until(patience, is_deserted)) {
    lock.lock();
    shared.owner_sleeps = true;
    job_left_.wait(lock, is_deserted);
    lock.unlock();
  }
  if (shared.error) std::rethrow_exception(shared.error);
}

void thread_pool::close(job& open) { open_seats_ -= std::exchange(open.seats, 0); }

void thread_pool::join(job& open, std::unique_lock<spin_lock>& lock) {
  --open.seats;
  --open_seats_;
  ++open.guests;
  lock.unlock();
  open.run_pieces(place_of_this_thread());
  lock.lock();
  close(open); // no piece is left for another guest
  const bool owner_sleeps = open.owner_sleeps;
  --open.guests; // the job may be gone after this
  if (owner_sleeps) job_left_.notify_all();
}

// Posted work always gets a thread. Seats get one only while a processor is free.
void thread_pool::wake_workers(std::unique_lock<spin_lock> lock) {
  const auto less = [](unsigned from, unsigned amount) { return from - std::min(from, amount); };
  const unsigned coming = looking();
  const unsigned for_seats = std::min(less(posted_count_ + open_seats_, coming), less(width_, awake()));
  const unsigned count = std::min(std::max(less(posted_count_, coming), for_seats), sleeping_);
  sleeping_ -= count;
  searching_ += count;
  wake_ups_ += count;
  const bool wakes_most = count > sleeping_ + 1; // then one call is quicker; the surplus sleeps again
  lock.unlock();
  if (wakes_most)
    wake_up_.notify_all();
  else
    for (unsigned woken = 0; woken < count; ++woken) wake_up_.notify_one();
}

void thread_pool::hand_on_work() {
  if (posted_count_ + open_seats_ != 0) wake_workers(std::unique_lock{lock_});
}

void thread_pool::work() {
  pthread_setname_np(pthread_self(), "sheaf-cpu");
  block_asynchronous_signals();
  std::unique_lock lock{lock_};
  while (!stopped_ || !posted_.empty()) {
    if (!posted_.empty()) {
      std::shared_ptr<runnable> source = std::move(posted_.front());
      posted_.erase(posted_.begin());
      --posted_count_;
      lock.unlock();
      std::exchange(source, nullptr)->run();
      lock.lock();
    } else if (open_seats_ != 0) {
      join(**std::ranges::find_if(jobs_, [](const job* open) { return open->seats != 0; }), lock);
    } else {
      idle(lock);
    }
  }
}

void thread_pool::idle(std::unique_lock<spin_lock>& lock) {
  // Spinning must leave a processor to the program's own thread, whether or not that helps.
  if (awake() <= width_ && searching_ + 1 < width_) {
    // Work that another thread takes first does not renew the patience, or a trickle would keep all awake.
    const auto end = std::chrono::steady_clock::now() + patience;
    ++searching_;
    for (std::chrono::nanoseconds left = patience; left.count() > 0 && !has_work();
         left = end - std::chrono::steady_clock::now()) {
      lock.unlock();
      spin_until(left, [this] { return has_work(); });
      lock.lock();
    }
    --searching_;
    if (has_work()) return;
  }
  ++sleeping_;
  wake_up_.wait(lock, [this] { return wake_ups_ != 0 || stopped_; });
  if (wake_ups_ == 0) return;
  --wake_ups_;
  --searching_;
}

thread_pool::helper::helper(interest awaited) : awaited_{std::move(awaited)} { ++pool_.helpers_; }

thread_pool::helper::~helper() {
  --pool_.helpers_;
  // A worker may have been left asleep for this thread's sake.
  if (pool_.open_seats_ != 0) pool_.wake_workers(std::unique_lock{pool_.lock_});
}

std::shared_ptr<runnable> thread_pool::helper::take_source() {
  if (!pool_.has_posted_work()) return nullptr;
  const std::lock_guard lock{pool_.lock_};
  const auto found =
      std::ranges::find_if(pool_.posted_, [&](const auto& work) { return awaited_(work.get()) != 0; });
  if (found == pool_.posted_.end()) return nullptr;
  std::shared_ptr<runnable> source = std::move(*found);
  pool_.posted_.erase(found);
  --pool_.posted_count_;
  return source;
}

bool thread_pool::helper::join_job() {
  if (pool_.open_seats_.load(std::memory_order_relaxed) == 0) return false;
  std::unique_lock lock{pool_.lock_};
  const auto found = std::ranges::find_if(pool_.jobs_, [&](const job* open) {
    return open->seats != 0 && open->from.position <= awaited_(open->from.source);
  });
  if (found == pool_.jobs_.end()) return false;
  pool_.expects_helper_ = true;
  pool_.join(**found, lock);
  return true;
}

} // namespace sheaf::plugin::cpu
