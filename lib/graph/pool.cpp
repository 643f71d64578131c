#include "graph/pool.hpp"

#include "graph/keep_until.hpp"
#include "support/error.hpp"

#include <unordered_map>

namespace sheaf::graph {
namespace {

// Below this, idle memory waits for the next allocation to be trimmed, which spares a wake-up a free.
constexpr std::size_t idle_allowance = std::size_t{256} << 20;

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
  for (auto& [size, block] : idle_)
    keep_until({block.freed}, std::make_shared<usm_block>(std::move(block.memory)));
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
  return {options_.threshold, reserved_, used_};
}

void pool::raise_threshold(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  options_.threshold = std::max(options_.threshold, bytes);
}

void* pool::allocate(sched::queue& target, std::size_t size) {
  std::optional found = reuse(target, size);
  if (!found) found.emplace(size, grow(target, size));
  void* const address = found->second.address();
  pool_register& all = pool_register::get();
  const std::scoped_lock lock(all.mutex);
  all.loans.emplace(address, pool_register::loan{shared_from_this(), found->first, std::move(found->second)});
  return address;
}

std::optional<std::pair<std::size_t, usm_block>> pool::reuse(sched::queue& target, std::size_t size) {
  const std::weak_ptr<sched::queue> asking = target.weak_from_this();
  const std::scoped_lock lock(mutex_);
  for (auto each = idle_.lower_bound(size); each != idle_.end() && each->first / 2 <= size; ++each) {
    const std::weak_ptr<sched::queue>& freeing = each->second.freed_in_order_on;
    const bool same_queue = !freeing.owner_before(asking) && !asking.owner_before(freeing);
    if (!same_queue && !each->second.freed->poll()) continue;
    used_ += each->first;
    auto taken = idle_.extract(each);
    return std::pair(taken.key(), std::move(taken.mapped().memory));
  }
  return std::nullopt;
}

usm_block pool::grow(const sched::queue& target, std::size_t size) {
  trim_to(std::min(current_sizes().threshold, options_.maximum - std::min(size, options_.maximum)));
  std::unique_lock lock(mutex_);
  if (size > options_.maximum - reserved_)
    fail(errc::memory_allocation, "cannot take {} bytes from a memory pool that holds {} of at most {}", size,
         reserved_, options_.maximum);
  reserved_ += size;
  used_ += size;
  lock.unlock();
  try {
    usm_block made({&device_, kind_, size}, target.context());
    if (is_zeroed()) clear_memory(device_, made.address(), size);
    return made;
  } catch (...) {
    lock.lock();
    reserved_ -= size;
    used_ -= size;
    throw;
  }
}

sched::ticket_ref pool::free(void* address, sched::queue& target, sched::command_group& group) {
  pool_register& all = pool_register::get();
  std::unique_lock lock(all.mutex);
  auto entry = all.loans.extract(address);
  lock.unlock();
  if (!entry)
    fail(errc::invalid, "async_free of {}, which is not a live async_malloc from outside a graph", address);
  sched::ticket_ref freed;
  try {
    freed = target.enqueue(group);
  } catch (...) {
    lock.lock();
    all.loans.insert(std::move(entry));
    throw;
  }
  pool_register::loan& loan = entry.mapped();
  loan.lender->take_back(loan.size,
                         {std::move(loan.memory), freed,
                          target.is_in_order() ? target.weak_from_this() : std::weak_ptr<sched::queue>()});
  return freed;
}

void pool::take_back(std::size_t size, idle_block block) {
  const sched::ticket_ref freed = block.freed;
  std::unique_lock lock(mutex_);
  idle_.emplace(size, std::move(block));
  used_ -= size;
  if (reserved_ - used_ <= std::max(idle_allowance, options_.threshold)) return;
  lock.unlock();
  sched::parking::park(sched::ticket::make(nullptr), {freed},
                       [self = shared_from_this()] { self->trim_to(self->current_sizes().threshold); });
}

void pool::trim_to(std::size_t reserved) {
  std::vector<usm_block> released; // freeing may wait for the device, so these outlive the lock
  const std::scoped_lock lock(mutex_);
  for (auto each = idle_.begin(); each != idle_.end() && reserved_ > reserved;) {
    if (!each->second.freed->poll()) {
      ++each;
      continue;
    }
    reserved_ -= each->first;
    released.push_back(std::move(each->second.memory));
    each = idle_.erase(each);
  }
}

} // namespace sheaf::graph
