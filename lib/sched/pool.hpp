// The memory behind async_malloc outside graphs. A freed block serves again once its async_free has
// finished, or at once on the in-order queue that freed it. Thread-safe.
//
// The maximum counts a block as gone from the moment its async_free is submitted. If such a block cannot
// serve a request, the pool takes more from the device, and gives the surplus back once the free has run.
#pragma once

#include "sched/queue.hpp"
#include "sched/usm_block.hpp"

#include <sycl/ext/oneapi/experimental/async_alloc/memory_pool.hpp>

#include <list>
#include <map>

namespace sheaf::sched {

class pool : public std::enable_shared_from_this<pool> {
public:
  pool(backend::device& device, abi::memory_kind kind, const sycl::detail::pool_options& options)
      : device_(device), kind_(kind), options_(options) {}
  pool(const pool&) = delete;
  pool& operator=(const pool&) = delete;
  ~pool();

  // Lives as long as the context.
  static std::shared_ptr<pool> default_for(backend::context& context, backend::device& device,
                                           abi::memory_kind kind);

  backend::device& device() const noexcept { return device_; }
  abi::memory_kind kind() const noexcept { return kind_; }
  bool is_zeroed() const noexcept { return options_.zeroed; }

  struct sizes {
    std::size_t threshold, reserved, used;
  };
  sizes current_sizes() const;
  void raise_threshold(std::size_t bytes);

  void* allocate(queue& target, std::size_t size);
  // Enqueues `submission` as the async_free of `address`. Throws errc::invalid if no pool has lent that out.
  static ticket_ref free(void* address, queue& target, command_group& submission);

private:
  // Who may take an idle block: these two, or the id of the in-order queue whose async_free has not been seen
  // to finish.
  static constexpr std::uint64_t any_queue = 0, no_queue = UINT64_MAX;
  struct idle_key {
    std::uint64_t taker;
    std::size_t size;

    auto operator<=>(const idle_key&) const = default;
  };
  struct idle_block;
  using idle_map = std::multimap<idle_key, idle_block>;
  struct unfinished_free {
    ticket_ref ticket;
    idle_map::iterator block;
  };
  struct idle_block {
    usm_block memory;
    std::list<unfinished_free>::iterator free; // valid unless any queue may take the block
  };
  using sized_block = std::pair<std::size_t, usm_block>;

  std::optional<sized_block> reuse(const queue& target, std::size_t size);
  usm_block grow(const queue& target, std::size_t size);
  usm_block take_from_device(const queue& target, std::size_t size);
  void take_back(sized_block block, ticket_ref freed, std::uint64_t taker);
  bool wait_for_oldest_free();
  void trim();
  void trim_later();

  // These need the mutex.
  std::optional<sized_block> take_idle(std::uint64_t taker, std::size_t size);
  void collect_finished_frees();
  bool holds_too_much() const noexcept;

  backend::device& device_;
  const abi::memory_kind kind_;

  mutable std::mutex mutex_; // guards all below
  sycl::detail::pool_options options_;
  idle_map idle_;
  std::list<unfinished_free> unfinished_frees_;
  std::size_t reserved_ = 0, used_ = 0;
  bool will_trim_ = false; // a parked step is going to call trim()
};

} // namespace sheaf::sched
