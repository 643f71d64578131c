// The edges of a graph, by node index. Nothing here recurses, and building a graph from its first node to
// its last, or from its last to its first, takes linear time.
#pragma once

#include "graph/work.hpp"

#include <deque>

namespace sheaf::graph {

class topology {
public:
  node_index size() const noexcept { return static_cast<node_index>(links_.size()); }
  const index_list& predecessors(node_index node) const { return links_[node].predecessors; }
  const index_list& successors(node_index node) const { return links_[node].successors; }

  // `predecessors` has no duplicates.
  node_index add_node(const index_list& predecessors);
  // Does nothing if the edge is there already.
  void add_edge(node_index from, node_index to);

  // Whether a path leads from `first` to `last`, or they are the same.
  bool reaches(node_index first, node_index last) const;
  const std::vector<node_index>& leaves();

  // Of all orders in which the nodes can run, the nearest to that of their indices. Throws if there is none.
  std::vector<node_index> running_order() const;

private:
  struct links {
    index_list predecessors, successors;
  };

  std::deque<links> links_;
  std::vector<node_index> leaves_; // and nodes that have ceased to be leaves since leaves() was last called
  bool all_edges_ascend_ = true;
};

} // namespace sheaf::graph
