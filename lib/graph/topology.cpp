#include "graph/topology.hpp"

#include "support/error.hpp"

#include <numeric>
#include <queue>
#include <unordered_map>

namespace sheaf::graph {

// Visits the nodes that can be reached in one direction. A step looks at one edge, so that a node with very
// many does not make a walk expensive.
class topology::walk {
public:
  walk(topology& graph, index_list links::* direction, const index_list& starts)
      : graph_(graph), direction_(direction),
        seen_(direction == &links::successors ? graph.seen_forwards_ : graph.seen_backwards_),
        open_{{starts.data(), starts.size()}} {
    seen_.resize(graph.size());
    drop_exhausted();
  }
  walk(const walk&) = delete;
  walk& operator=(const walk&) = delete;
  ~walk() {
    for (const node_index node : visited_) seen_[node] = false;
  }

  bool has_ended() const noexcept { return open_.empty(); }

  // Gives the node at the end of the edge, and goes on from it if it is new and `is_wanted`.
  node_index step(auto is_wanted) {
    const node_index node = open_.back().front();
    open_.back() = open_.back().subspan(1);
    if (!seen_[node] && is_wanted(node)) {
      visited_.push_back(node);
      seen_[node] = true;
      const index_list& further = graph_.links_[node].*direction_;
      open_.emplace_back(further.data(), further.size());
    }
    drop_exhausted();
    return node;
  }

  std::span<node_index> visited() { return {visited_.data(), visited_.size()}; }

private:
  void drop_exhausted() {
    while (!open_.empty() && open_.back().empty()) open_.pop_back();
  }

  const topology& graph_;
  index_list links::* direction_;
  std::vector<bool>& seen_;
  boost::container::small_vector<std::span<const node_index>, 8> open_; // the edges still to look at
  boost::container::small_vector<node_index, 8> visited_;
};

node_index topology::add_node(const index_list& predecessors) {
  const node_index added = size();
  links_.emplace_back().path = added;
  leaves_.push_back(added);
  if (order_.size() != 0) order_.append();
  for (const node_index earlier : predecessors) {
    links_[added].predecessors.push_back(earlier);
    links_[earlier].successors.push_back(added);
    extend_path(earlier, added);
  }
  return added;
}

void topology::extend_path(node_index from, node_index to) {
  if (from > to || !links_[from].ends_path || links_[to].path != to || !links_[to].ends_path) return;
  links_[from].ends_path = false;
  links_[to].path = links_[from].path;
}

void topology::add_edge(node_index from, node_index to) {
  index_list& successors = links_[from].successors;
  index_list& predecessors = links_[to].predecessors;
  const auto copies = successors.size() < predecessors.size() ? std::ranges::count(successors, to)
                                                              : std::ranges::count(predecessors, from);
  if (copies != 0) return;
  successors.push_back(to);
  predecessors.push_back(from);
  extend_path(from, to);
  all_edges_ascend_ = all_edges_ascend_ && from < to;
}

bool topology::add_edge_unless_cyclic(node_index from, node_index to) {
  if (from > to)
    while (order_.size() < size()) order_.append();
  if (order_.size() != 0 && !order_.is_before(from, to) && !put_in_order(from, to)) return false;
  add_edge(from, to);
  return true;
}

// `to` comes before `from` in the order, so a path from it to `from` can pass only through nodes between the
// two. If there is none, it is enough to move either the descendants of `to` that lie between them behind
// `from`, or the ancestors of `from` there ahead of `to`. The set that is complete first is moved.
bool topology::put_in_order(node_index from, node_index to) {
  const index_list earlier_end{to};
  const index_list later_end{from};
  walk forwards(*this, &links::successors, earlier_end);
  walk backwards(*this, &links::predecessors, later_end);
  while (!forwards.has_ended() && !backwards.has_ended())
    if (forwards.step([&](node_index node) { return order_.is_before(node, from); }) == from ||
        backwards.step([&](node_index node) { return order_.is_before(to, node); }) == to)
      return false;
  if (forwards.has_ended())
    order_.move_after(forwards.visited(), from);
  else
    order_.move_before(backwards.visited(), to);
  return true;
}

bool topology::surely_reaches(node_index first, const index_list& lasts) {
  constexpr std::size_t credit_per_call = 32;
  search_credit_ += credit_per_call;
  const index_list start{first};
  walk forwards(*this, &links::successors, start);
  walk backwards(*this, &links::predecessors, lasts);
  // For each path that a side has touched: its earliest descendant of `first`, and its latest ancestor of a
  // last.
  std::unordered_map<node_index, node_index> entered_at;
  std::unordered_map<node_index, node_index> left_at;
  const auto meet_on = [&](node_index path) {
    return entered_at.contains(path) && left_at.contains(path) && entered_at[path] <= left_at[path];
  };
  const auto may_follow_first = [&](node_index node) { return !all_edges_ascend_ || node > first; };
  for (; search_credit_ != 0 && !backwards.has_ended(); --search_credit_) {
    const node_index ancestor = backwards.step(may_follow_first);
    node_index& latest = left_at[links_[ancestor].path];
    latest = std::max(latest, ancestor);
    if (meet_on(links_[ancestor].path)) return true;
    // With all descendants known, only the lasts themselves are left to compare.
    if (forwards.has_ended())
      return std::ranges::any_of(lasts, [&](node_index last) {
        const auto entry = entered_at.find(links_[last].path);
        return entry != entered_at.end() && entry->second <= last;
      });
    const node_index descendant = forwards.step([](node_index /*any*/) { return true; });
    node_index& earliest = entered_at.try_emplace(links_[descendant].path, descendant).first->second;
    earliest = std::min(earliest, descendant);
    if (meet_on(links_[descendant].path)) return true;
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
