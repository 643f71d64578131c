// A list of a graph's nodes in which any node can be moved, and any two compared in constant time. The
// topology keeps it so that every edge leads forwards: an edge that does so already cannot close a cycle.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace sheaf::graph {

using node_index = std::uint32_t;

class node_order {
public:
  node_index size() const noexcept { return static_cast<node_index>(entries_.size() - 1); }
  // Puts the node whose index is size() at the end.
  void append();

  bool is_before(node_index first, node_index second) const noexcept {
    return entries_[first + 1].label < entries_[second + 1].label;
  }
  // Each puts `moved` right beside `anchor`, which is not among them, and keeps their order among
  // themselves. A move costs logarithmic time a node, on average.
  void move_before(std::span<node_index> moved, node_index anchor);
  void move_after(std::span<node_index> moved, node_index anchor);

private:
  // Labels rise along the list, with gaps for what may come between.
  struct entry {
    std::uint64_t label = 0;
    std::uint32_t previous = 0, next = 0;
  };

  void take_out(std::span<node_index> moved);
  void insert_after(std::span<const node_index> added, std::uint32_t earlier);
  void spread_labels_around(std::uint32_t crowded);

  // A ring. Entry 0 stands for both of its ends, and entry n + 1 for node n.
  std::vector<entry> entries_{1};
};

} // namespace sheaf::graph
