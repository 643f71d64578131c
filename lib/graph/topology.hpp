// The edges of a graph, by node index. Nothing here recurses, and a search goes out from both of its ends in
// turn, so it costs only as much as the smaller side.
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
  // The same, but if the edge would close a cycle it returns false instead. A topology takes all of its edges
  // through one of the two.
  bool add_edge_unless_cyclic(node_index from, node_index to);

  // True only if `first` is among `lasts`, or a path leads from it to one of them. It may miss a path that
  // takes long to find, so that all calls together take time in proportion to their number.
  bool surely_reaches(node_index first, const index_list& lasts);
  const std::vector<node_index>& leaves();

  // The nodes in an order in which they can run, with lower indices first where the edges leave a choice.
  // Throws errc::invalid if there is a cycle.
  std::vector<node_index> running_order() const;

private:
  struct links {
    index_list predecessors, successors;
    // The nodes are divided into paths of rising indices, each named by its first node. Two nodes of one path
    // are connected, which needs no search.
    node_index path = 0;
    bool ends_path = true;
  };
  class walk;

  void extend_path(node_index from, node_index to);
  bool put_in_order(node_index from, node_index to);

  std::deque<links> links_;
  std::vector<node_index> leaves_; // may hold former leaves too, until leaves() drops them
  bool all_edges_ascend_ = true;
  node_order order_; // empty until an edge leads to a lower index; until then, the indices are the order
  std::vector<bool> seen_forwards_, seen_backwards_; // by node; all false between searches
  std::size_t search_credit_ = std::size_t{1} << 16; // steps that surely_reaches may still take
};

} // namespace sheaf::graph
