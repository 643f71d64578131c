#include "sched/pool.hpp"

#include "sched/keep_until.hpp"
#include "support/address_sanitizer.hpp"
#include "support/error.hpp"
#include "support/log.hpp"

#include <unordered_map>

namespace sheaf::sched {
namespace {

// Up to this much idle memory stays until the pool next grows. Giving it back sooner would cost each
// async_free the wake-up of a worker.
constexpr std::size_t idle_allowance = std::size_t{256} << 20;

// async_free is given only an address, so the blocks that are lent out are listed in one place.
struct pool_register {
  struct loan {
    std::shared_ptr<pool> lender;
    std::size_t size;
    usm_block memory;
  };

  static pool_register& get() {
    static auto& instance = *new pool_register;
    return instance;
  }

  std::mutex mutex;
  std::unordered_map<void*, loan> loans;
  std::map<const void*, std::vector<std::shared_ptr<pool>>> defaults; // by context
};

void forget_default_pools(void* context) {
  pool_register& all = pool_register::get();
  std::unique_lock lock(all.mutex);
  const auto forgotten = all.defaults.extract(context);
  lock.unlock();
}

} // namespace

pool::~pool() {
  ticket_list frees;
  const auto blocks = std::make_shared<std::vector<usm_block>>();
  for (const unfinished_free& each : unfinished_frees_) {
    frees.push_back(each.ticket);
    blocks->push_back(std::move(each.block->second.memory));
  }
  keep_until(frees, blocks);
}

std::shared_ptr<pool> pool::default_for(backend::context& context, backend::device& device,
                                        abi::memory_kind kind) {
  backend::refuse_forked_child();
  pool_register& all = pool_register::get();
  const std::scoped_lock lock(all.mutex);
  std::vector<std::shared_ptr<pool>>& pools = all.defaults[&context];
  for (const std::shared_ptr<pool>& each : pools)
    if (&each->device_ == &device && each->kind_ == kind) return each;
  if (pools.empty()) context.add_deleter(forget_default_pools, &context);
  return pools.emplace_back(std::make_shared<pool>(device, kind, sycl::detail::pool_options{}));
}

pool::sizes pool::current_sizes() const {
  const std::scoped_lock lock(mutex_);
  return {options_.threshold, std::min(reserved_, options_.maximum), used_};
}

void pool::raise_threshold(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  options_.threshold = std::max(options_.threshold, bytes);
}

void* pool::allocate(queue& target, std::size_t size) {
  std::optional found = reuse(target, size);
  if (!found) found.emplace(size, grow(target, size));
  void* const address = found->second.address();
  pool_register& all = pool_register::get();
  const std::scoped_lock lock(all.mutex);
  all.loans.emplace(address, pool_register::loan{shared_from_this(), found->first, std::move(found->second)});
  return address;
}

std::optional<pool::sized_block> pool::reuse(const queue& target, std::size_t size) {
  const std::scoped_lock lock(mutex_);
  if (size > options_.maximum - used_)
    fail(errc::memory_allocation,
         "cannot take {} bytes from a memory pool that has lent out {} of at most {}", size, used_,
         options_.maximum);
  if (auto own = take_idle(target.id(), size)) return own;
  if (auto ready = take_idle(any_queue, size)) return ready;
  collect_finished_frees();
  return take_idle(any_queue, size);
}

// A block counts in full while it is lent out. So a pool with a maximum lends none that is much larger than
// the request, or the waste could make a later request fail.
std::optional<pool::sized_block> pool::take_idle(std::uint64_t taker, std::size_t size) {
  const auto found = idle_.lower_bound({taker, size});
  if (found == idle_.end() || found->first.taker != taker) return std::nullopt;
  const std::size_t whole = found->first.size;
  const std::size_t most_waste =
      options_.maximum == SIZE_MAX ? size : std::min(size, memory::default_alignment - 1);
  // The sanitizer knows only the block's end.
  if (whole != size && has_address_sanitizer() && device_.info().uses_host_memory) return std::nullopt;
  if (whole - size > most_waste || whole > options_.maximum - used_) return std::nullopt;
  if (taker != any_queue) unfinished_frees_.erase(found->second.free);
  used_ += whole;
  return sized_block(whole, std::move(idle_.extract(found).mapped().memory));
}

// Unfinished frees go to the back, and a few of them end the search, so that a call takes constant time on
// average however many there are.
void pool::collect_finished_frees() {
  constexpr std::size_t few = 4;
  for (std::size_t misses_left = std::min(unfinished_frees_.size(), few);
       misses_left != 0 && !unfinished_frees_.empty();) {
    const auto oldest = unfinished_frees_.begin();
    if (oldest->ticket->poll()) {
      auto block = idle_.extract(oldest->block);
      block.key().taker = any_queue;
      idle_.insert(std::move(block));
      unfinished_frees_.pop_front();
    } else {
      unfinished_frees_.splice(unfinished_frees_.end(), unfinished_frees_, oldest);
      --misses_left;
    }
  }
}

usm_block pool::grow(const queue& target, std::size_t size) {
  std::unique_lock lock(mutex_);
  // Another thread may have taken the room since reuse() looked.
  if (size > options_.maximum - used_ || size > PTRDIFF_MAX)
    fail(errc::memory_allocation, "a memory pool of {} has no room for {} bytes", device_.name(), size);
  reserved_ += size;
  used_ += size;
  lock.unlock();
  try {
    usm_block made = take_from_device(target, size);
    if (is_zeroed()) clear_memory(device_, made.address(), size);
    trim_later();
    return made;
  } catch (...) {
    lock.lock();
    reserved_ -= size;
    used_ -= size;
    throw;
  }
}

// A host that runs far ahead of the device could pile up blocks whose frees are still to run. It waits for
// them once they take the pool to twice its maximum, or the device to its end.
usm_block pool::take_from_device(const queue& target, std::size_t size) {
  const auto is_far_over = [&] {
    const std::scoped_lock lock(mutex_);
    return reserved_ / 2 > options_.maximum;
  };
  do trim();
  while (is_far_over() && wait_for_oldest_free());
  for (;; trim()) {
    try {
      return {{&device_, kind_, size}, target.context()};
    } catch (const sycl::exception& error) {
      const bool could_fit = size <= device_.info().global_memory_size;
      if (error.code() != errc::memory_allocation || !could_fit || !wait_for_oldest_free()) throw;
    }
  }
}

// False if there is none, or it is parked: the calling thread may be what that waits for.
bool pool::wait_for_oldest_free() {
  std::unique_lock lock(mutex_);
  if (unfinished_frees_.empty() || unfinished_frees_.front().ticket->is_pending()) return false;
  const ticket_ref oldest = unfinished_frees_.front().ticket;
  lock.unlock();
  oldest->wait();
  return true;
}

ticket_ref pool::free(void* address, queue& target, command_group& submission) {
  pool_register& all = pool_register::get();
  std::unique_lock lock(all.mutex);
  auto entry = all.loans.extract(address);
  lock.unlock();
  if (!entry)
    fail(errc::invalid, "async_free of {}, which is not a live async_malloc from outside a graph", address);
  ticket_ref freed;
  try {
    freed = target.enqueue(submission);
  } catch (...) {
    lock.lock();
    all.loans.insert(std::move(entry));
    throw;
  }
  pool_register::loan& loan = entry.mapped();
  loan.lender->take_back({loan.size, std::move(loan.memory)}, freed,
                         target.is_in_order() ? target.id() : no_queue);
  return freed;
}

void pool::take_back(sized_block block, ticket_ref freed, std::uint64_t taker) {
  {
    const std::scoped_lock lock(mutex_);
    const auto added = idle_.emplace(idle_key{taker, block.first}, idle_block{std::move(block.second), {}});
    added->second.free = unfinished_frees_.insert(unfinished_frees_.end(), {std::move(freed), added});
    used_ -= block.first;
  }
  trim_later();
}

bool pool::holds_too_much() const noexcept {
  return reserved_ > options_.maximum || reserved_ - used_ > std::max(idle_allowance, options_.threshold);
}

// One step at a time is parked, behind the latest free.
void pool::trim_later() {
  std::unique_lock lock(mutex_);
  if (will_trim_ || unfinished_frees_.empty() || !holds_too_much()) return;
  will_trim_ = true;
  const ticket_ref latest = unfinished_frees_.back().ticket;
  lock.unlock();
  parking::park(ticket::make(nullptr), {latest}, [self = shared_from_this()] {
    std::unique_lock inner(self->mutex_);
    self->will_trim_ = false;
    inner.unlock();
    try {
      self->trim();
      self->trim_later();
    } catch (const sycl::exception& error) {
      log("a memory pool keeps its idle blocks until its next use: {}", error.what());
    }
  });
}

// Gives the device back the blocks whose frees have finished, down to the threshold.
void pool::trim() {
  std::vector<usm_block> released; // freed after the lock has gone
  const std::scoped_lock lock(mutex_);
  collect_finished_frees();
  while (reserved_ > std::min(options_.threshold, options_.maximum) && !idle_.empty() &&
         idle_.begin()->first.taker == any_queue) {
    reserved_ -= idle_.begin()->first.size;
    released.push_back(std::move(idle_.extract(idle_.begin()).mapped().memory));
  }
}

} // namespace sheaf::sched
