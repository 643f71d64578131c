// The memory of a graph's async_malloc nodes. It is allocated when the node is added and stays until the
// graph and its executables are gone; the nodes themselves only keep their places in the order.
#pragma once

#include "graph/builder.hpp"
#include "sched/usm_block.hpp"

#include <map>

namespace sheaf::graph {

class owned_block {
public:
  owned_block(const graph_device& where, std::size_t size, bool zeroed);

  void* address() const noexcept { return memory_.address(); }
  std::size_t size() const noexcept { return size_; }
  bool is_zeroed() const noexcept { return zeroed_; }

  // One executable has the block at a time. claim() gives the runs of the executable before, or null; all of
  // that executable's blocks share the list.
  using run_list = std::shared_ptr<const sched::ticket_list>;
  run_list claim();
  void give_up(run_list unfinished) noexcept;

private:
  backend::device& device_;
  const std::size_t size_;
  const bool zeroed_;
  sched::usm_block memory_;
  std::atomic<bool> is_claimed_ = false;
  run_list earlier_runs_; // only the executable that has claimed the block touches this
};

// Tracks which of a graph's blocks are allocated and which freed, as its nodes are added. Not thread-safe.
class owned_memory {
public:
  // Memory for a node that will follow `follows`. A freed block of the same size serves again if its
  // async_free node is sure to run before that one.
  std::shared_ptr<owned_block> allocate(builder& graph, const index_list& follows, std::size_t size,
                                        bool zeroed);
  // Throws errc::invalid unless a node has allocated `address` and none has freed it since.
  std::shared_ptr<owned_block> find(void* address) const;
  // Call it for every node that is added.
  void note(const work& added, node_index index);

private:
  struct freed_block {
    std::shared_ptr<owned_block> block;
    node_index freed_by;
  };

  std::unordered_map<void*, std::shared_ptr<owned_block>> in_use_;
  std::multimap<std::size_t, freed_block> freed_; // by size
};

} // namespace sheaf::graph
