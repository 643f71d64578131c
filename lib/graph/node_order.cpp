#include "graph/node_order.hpp"

#include <algorithm>

namespace sheaf::graph {
namespace {

constexpr unsigned label_bits = 63;
constexpr std::uint64_t label_limit = std::uint64_t{1} << label_bits;
// Nodes are mostly added at the end, where halving the gap would soon use it up.
constexpr std::uint64_t widest_step = std::uint64_t{1} << 30;

} // namespace

void node_order::append() {
  const node_index added = size();
  entries_.emplace_back();
  insert_after({&added, 1}, entries_[0].previous);
}

void node_order::move_before(std::span<node_index> moved, node_index anchor) {
  take_out(moved);
  insert_after(moved, entries_[anchor + 1].previous);
}

void node_order::move_after(std::span<node_index> moved, node_index anchor) {
  take_out(moved);
  insert_after(moved, anchor + 1);
}

// Also sorts them by their old places.
void node_order::take_out(std::span<node_index> moved) {
  std::ranges::sort(moved, [this](node_index left, node_index right) { return is_before(left, right); });
  for (const node_index node : moved) {
    const entry& gone = entries_[node + 1];
    entries_[gone.previous].next = gone.next;
    entries_[gone.next].previous = gone.previous;
  }
}

// `earlier` is an entry. Where the gap behind it is too narrow, all get its label at first.
void node_order::insert_after(std::span<const node_index> added, std::uint32_t earlier) {
  const std::uint32_t later = entries_[earlier].next;
  const std::uint64_t gap = (later != 0 ? entries_[later].label : label_limit) - entries_[earlier].label;
  const std::uint64_t step = std::min(gap / (added.size() + 1), widest_step);
  for (const node_index node : added) {
    entries_[node + 1] = {entries_[earlier].label + step, earlier, later};
    earlier = entries_[earlier].next = node + 1;
  }
  entries_[later].previous = earlier;
  if (step == 0) spread_labels_around(earlier);
}

// Takes the smallest aligned range of labels around the entry that is sparse enough, and spaces its entries
// evenly. Larger ranges must be sparser, which makes their turn rare enough to pay for them.
void node_order::spread_labels_around(std::uint32_t crowded) {
  constexpr double growth_per_bit = 1.45; // enough for 2^32 nodes in all the labels
  std::uint32_t first = crowded;
  std::uint32_t last = crowded;
  std::uint64_t count = 1;
  double capacity = 1;
  for (unsigned bits = 1; bits <= label_bits; ++bits) {
    const std::uint64_t width = std::uint64_t{1} << bits;
    const std::uint64_t low = entries_[crowded].label & ~(width - 1);
    const auto is_inside = [&](std::uint32_t other) {
      return other != 0 && entries_[other].label - low < width;
    };
    for (; is_inside(entries_[first].previous); ++count) first = entries_[first].previous;
    for (; is_inside(entries_[last].next); ++count) last = entries_[last].next;
    capacity *= growth_per_bit;
    if (static_cast<double>(count + 1) > capacity) continue;
    for (std::uint64_t place = 1; place <= count; ++place, first = entries_[first].next)
      entries_[first].label = low + (place * (width / (count + 1)));
    return;
  }
}

} // namespace sheaf::graph
