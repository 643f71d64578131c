#include "graph/topology.hpp"

#include "support/error.hpp"

#include <numeric>
#include <queue>
#include <unordered_set>

namespace sheaf::graph {

node_index topology::add_node(const index_list& predecessors) {
  const node_index added = size();
  links_.emplace_back();
  leaves_.push_back(added);
  for (const node_index earlier : predecessors) {
    links_[added].predecessors.push_back(earlier);
    links_[earlier].successors.push_back(added);
  }
  return added;
}

void topology::add_edge(node_index from, node_index to) {
  index_list& successors = links_[from].successors;
  index_list& predecessors = links_[to].predecessors;
  const auto copies = successors.size() < predecessors.size() ? std::ranges::count(successors, to)
                                                              : std::ranges::count(predecessors, from);
  if (copies != 0) return;
  successors.push_back(to);
  predecessors.push_back(from);
  all_edges_ascend_ = all_edges_ascend_ && from < to;
}

bool topology::reaches(node_index first, node_index last) const {
  if (first == last) return true;
  if (successors(first).empty()) return false;
  std::unordered_set<node_index> seen;
  for (std::vector<node_index> open{last}; !open.empty();) {
    const node_index node = open.back();
    open.pop_back();
    if (node == first) return true;
    if (all_edges_ascend_ && node < first) continue;
    for (const node_index earlier : predecessors(node))
      if (seen.insert(earlier).second) open.push_back(earlier);
  }
  return false;
}

const std::vector<node_index>& topology::leaves() {
  std::erase_if(leaves_, [&](node_index node) { return !successors(node).empty(); });
  return leaves_;
}

std::vector<node_index> topology::running_order() const {
  std::vector<node_index> order(all_edges_ascend_ ? size() : 0);
  std::iota(order.begin(), order.end(), 0);
  if (all_edges_ascend_) return order;

  std::vector<std::size_t> waiting_for(size());
  std::priority_queue<node_index, std::vector<node_index>, std::greater<>> ready;
  for (node_index node = 0; node < size(); ++node) {
    waiting_for[node] = predecessors(node).size();
    if (waiting_for[node] == 0) ready.push(node);
  }
  order.reserve(size());
  while (!ready.empty()) {
    order.push_back(ready.top());
    ready.pop();
    for (const node_index later : successors(order.back()))
      if (--waiting_for[later] == 0) ready.push(later);
  }
  if (order.size() != size())
    fail(errc::invalid,
         "the graph has a cycle, which no_cycle_check let through: {} of its nodes could never run",
         size() - order.size());
  return order;
}

} // namespace sheaf::graph
