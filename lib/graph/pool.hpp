// The memory behind async_malloc outside graphs. A freed block serves again once its async_free has
// finished, or at once on the in-order queue that freed it. Thread-safe.
#pragma once

#include "graph/usm_block.hpp"
#include "sched/queue.hpp"

#include <sycl/ext/oneapi/experimental/async_alloc/memory_pool.hpp>

#include <map>

namespace sheaf::graph {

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

  void* allocate(sched::queue& target, std::size_t size);
  // Enqueues `group` as the async_free of `address`. Throws errc::invalid if no pool has lent that out.
  static sched::ticket_ref free(void* address, sched::queue& target, sched::command_group& group);

private:
  struct idle_block {
    usm_block memory;
    sched::ticket_ref freed;
    std::weak_ptr<sched::queue> freed_in_order_on;
  };

  std::optional<std::pair<std::size_t, usm_block>> reuse(sched::queue& target, std::size_t size);
  usm_block grow(const sched::queue& target, std::size_t size);
  void take_back(std::size_t size, idle_block block);
  void trim_to(std::size_t reserved);

  backend::device& device_;
  const abi::memory_kind kind_;

  mutable std::mutex mutex_; // guards all below
  sycl::detail::pool_options options_;
  std::multimap<std::size_t, idle_block> idle_;
  std::size_t reserved_ = 0, used_ = 0;
};

} // namespace sheaf::graph
