#include "memory/allocation.hpp"

#include "support/arithmetic.hpp"
#include "support/error.hpp"
#include "support/log.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>

namespace sheaf::memory {
namespace {

struct idle_block {
  block_shape shape;
  void* address;
};

void deallocate(const idle_block& idle) noexcept {
  const backend::device& owner = *idle.shape.device;
  const abi::plugin_table* table = owner.plugin().table_for_release();
  if (table != nullptr && table->deallocate(owner.handle(), idle.shape.kind, idle.address) != abi::status::ok)
    log("cannot free {} bytes of {}: {}", idle.shape.size, owner.name(), table->last_error());
}

struct postponed_blocks {
  static postponed_blocks& get() {
    static auto& instance = *new postponed_blocks;
    return instance;
  }

  std::atomic<bool (*)(const backend::device&) noexcept> postpone = nullptr;
  std::mutex freeing; // held across the plugin's calls; taken before `mutex`
  std::mutex mutex;   // guards the list
  std::vector<idle_block> blocks;
};

void deallocate_without_waiting(const idle_block& idle) noexcept {
  postponed_blocks& postponed = postponed_blocks::get();
  const auto postpone = postponed.postpone.load();
  if (postpone == nullptr || idle.shape.device->info().uses_host_memory) return deallocate(idle);
  std::unique_lock lock(postponed.mutex);
  // If the list is not empty, a thread is on its way to it already.
  if (!postponed.blocks.empty() || postpone(*idle.shape.device)) return postponed.blocks.push_back(idle);
  lock.unlock();
  deallocate(idle);
}

// Blocks match exactly, so that memory checkers still see their true bounds.
class block_cache {
public:
  static block_cache& get() {
    static auto& cache = *new block_cache;
    return cache;
  }

  // Host allocators pool already, and shared memory would carry its placement and advice over.
  static bool keeps(const block_shape& shape) {
    return !shape.device->info().uses_host_memory && shape.kind != abi::memory_kind::shared &&
           shape.size <= max_block_size;
  }

  void* take(const block_shape& shape) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(blocks_, shape, &idle_block::shape);
    if (found == blocks_.end()) return nullptr;
    void* address = found->address;
    bytes_ -= shape.size;
    blocks_.erase(found);
    return address;
  }

  void put(const idle_block& idle) noexcept {
    {
      const std::scoped_lock lock(mutex_);
      blocks_.push_back(idle);
      bytes_ += idle.shape.size;
    }
    shrink_to(max_blocks);
  }

  bool holds(const void* address) {
    const std::scoped_lock lock(mutex_);
    return std::ranges::any_of(blocks_, [&](const idle_block& idle) {
      return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(idle.address) <
             idle.shape.size;
    });
  }

  void shrink_to(std::size_t count) noexcept {
    std::unique_lock lock(mutex_);
    while (blocks_.size() > count || bytes_ > max_bytes) {
      const idle_block oldest = blocks_.front();
      blocks_.erase(blocks_.begin());
      bytes_ -= oldest.shape.size;
      lock.unlock();
      deallocate_without_waiting(oldest);
      lock.lock();
    }
  }

private:
  static constexpr std::size_t max_block_size = 16 * mebibyte;
  static constexpr std::size_t max_bytes = 64 * mebibyte;
  static constexpr std::size_t max_blocks = 64;

  std::mutex mutex_;
  std::vector<idle_block> blocks_; // oldest first
  std::size_t bytes_ = 0;
};

abi::status allocate_from_plugin(const block_shape& shape, void** address) {
  return shape.device->table().allocate(shape.device->handle(), shape.kind, shape.size, shape.alignment,
                                        address);
}

} // namespace

void block_releaser::operator()(void* address) const noexcept {
  if (backend::is_forked_child()) return;
  if (block_cache::keeps(shape))
    block_cache::get().put({shape, address});
  else
    deallocate_without_waiting({shape, address});
}

block try_allocate(const block_shape& shape) {
  backend::refuse_forked_child();
  void* address = block_cache::keeps(shape) ? block_cache::get().take(shape) : nullptr;
  if (address != nullptr) return {address, {shape}};

  abi::status result = allocate_from_plugin(shape, &address);
  if (result == abi::status::out_of_memory) {
    free_idle_blocks();
    result = allocate_from_plugin(shape, &address);
  }
  if (result == abi::status::out_of_memory || result == abi::status::invalid_value) return nullptr;
  shape.device->check(result, "allocate memory");
  return {address, {shape}};
}

block allocate(const block_shape& shape, std::string_view purpose) {
  block allocated = try_allocate(shape);
  if (allocated == nullptr)
    fail(errc::memory_allocation, "cannot allocate {} bytes for {} on {}, which has {} bytes in all",
         shape.size, purpose, shape.device->name(), shape.device->info().global_memory_size);
  return allocated;
}

void postpone_frees_with(bool (*postpone)(const backend::device&) noexcept) {
  postponed_blocks::get().postpone = postpone;
}

void free_postponed_blocks() noexcept {
  postponed_blocks& postponed = postponed_blocks::get();
  const std::scoped_lock freeing(postponed.freeing);
  std::unique_lock lock(postponed.mutex);
  const std::vector<idle_block> blocks = std::exchange(postponed.blocks, {});
  lock.unlock();
  std::ranges::for_each(blocks, deallocate);
}

void free_idle_blocks() noexcept {
  block_cache::get().shrink_to(0);
  free_postponed_blocks();
}

bool is_cached(const void* address) { return block_cache::get().holds(address); }

} // namespace sheaf::memory
