#include "graph/owned_memory.hpp"

#include "support/error.hpp"

namespace sheaf::graph {

owned_block::owned_block(const graph_device& where, std::size_t size, bool zeroed)
    : device_(where.device), size_(size), zeroed_(zeroed),
      memory_({&device_, abi::memory_kind::device, size}, where.context) {}

owned_block::run_list owned_block::claim() {
  if (is_claimed_.exchange(true))
    fail(errc::invalid,
         "a graph that owns allocations can have only one executable at a time, and an earlier one is alive");
  try {
    if (zeroed_) {
      if (earlier_runs_ != nullptr) std::ranges::for_each(*earlier_runs_, &sched::ticket::wait);
      sched::clear_memory(device_, address(), size_);
    }
    return earlier_runs_;
  } catch (...) {
    is_claimed_ = false;
    throw;
  }
}

void owned_block::give_up(run_list unfinished) noexcept {
  earlier_runs_ = std::move(unfinished);
  is_claimed_ = false;
}

std::shared_ptr<owned_block> owned_memory::allocate(builder& graph, const index_list& follows,
                                                    std::size_t size, bool zeroed) {
  // Only the blocks that were freed last are tried, so that a wide graph does not take quadratic time.
  constexpr int most_tries = 8;
  auto [first, candidate] = freed_.equal_range(size);
  for (int tries = 0; tries < most_tries && candidate != first && !zeroed; ++tries) {
    --candidate;
    if (graph.surely_precedes(candidate->second.freed_by, follows))
      return freed_.extract(candidate).mapped().block;
  }
  return std::make_shared<owned_block>(graph.where(), size, zeroed);
}

std::shared_ptr<owned_block> owned_memory::find(void* address) const {
  const auto found = in_use_.find(address);
  if (found == in_use_.end())
    fail(errc::invalid, "async_free of {}, which is not a live async_malloc of this graph", address);
  return found->second;
}

void owned_memory::note(const work& added, node_index index) {
  if (added.memory == nullptr) return;
  if (added.type == node_type::async_malloc) {
    in_use_.emplace(added.memory->address(), added.memory);
    return;
  }
  in_use_.erase(added.memory->address());
  if (!added.memory->is_zeroed()) freed_.emplace(added.memory->size(), freed_block{added.memory, index});
}

} // namespace sheaf::graph
