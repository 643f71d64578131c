#include "graph/fusion_groups.hpp"

#include "graph/owned_memory.hpp"

#include <set>

namespace sheaf::graph {
namespace {

// What one fused kernel may hold. A cell takes a register for each item of a thread.
constexpr std::size_t most_stages = 128;
constexpr std::size_t most_cells_in_phase = 32;
constexpr std::uint32_t most_cost = 6000;
constexpr std::size_t most_argument_size = 3968; // every driver takes 4,096 bytes
constexpr std::size_t cell_argument_size = 8;
// Fewer items leave room on a device for another kernel beside them.
constexpr std::uint64_t items_that_fill_device = 1U << 18U;

constexpr std::string_view group_is_full = "the fused kernel before it is full";

// Within a phase, an item sees only what it has written itself.
class phase {
public:
  // Returns what speaks against it, if anything; then this is unchanged.
  std::string_view add(const footprint& next, boost::container::small_vector<abi::fused_access, 4>& accesses,
                       std::size_t first_cell) {
    if (is_scattered_ || (next.is_scattered && !is_empty_))
      return "its addresses, or those of the kernel before it, are not a linear function of the item's index";
    auto grown = cells;
    accesses.clear();
    for (const cell_access& access : next.accesses) {
      const auto is_same = [&](const cell_access& known) {
        return relation_of(known, access) == cell_relation::same;
      };
      auto own = std::ranges::find_if(grown, is_same);
      if (own == grown.end()) own = grown.insert(own, access);
      *own = {access.cell, std::min(own->first, access.first), std::max(own->end, access.end),
              own->writes || access.writes, false};
      for (const cell_access& other : grown)
        if (&other != &*own && (other.writes || own->writes) &&
            relation_of(other, *own) != cell_relation::apart)
          return "one of its items touches what another item of an earlier command does, and one of them "
                 "writes";
      accesses.push_back(
          {static_cast<std::uint32_t>(first_cell + (own - grown.begin())), access.writes, access.is_certain});
    }
    if (grown.size() > most_cells_in_phase) return is_empty_ ? "it touches too many places" : group_is_full;
    cells = std::move(grown);
    is_scattered_ = next.is_scattered;
    is_empty_ = false;
    return {};
  }

  boost::container::small_vector<cell_access, 8> cells;

private:
  bool is_empty_ = true, is_scattered_ = false;
};

class growing_group {
public:
  bool empty() const { return made_.stages.empty(); }

  // Whether the step would wait for nothing new by joining, or follows the group anyway.
  bool may_take(node_index index, const blueprint::step& step) {
    const bool follows = !empty() && !step.predecessors.empty() && step.predecessors.back() >= made_.first();
    const auto is_awaited = [&](node_index earlier) { return awaited_.contains(earlier); };
    if (!empty() && !follows && !std::ranges::all_of(step.predecessors, is_awaited)) return false;
    awaited_.insert(step.predecessors.begin(), step.predecessors.end());
    is_chain_ &= empty() || (follows && step.predecessors.back() + 1 == index);
    return true;
  }

  // Returns what speaks against it, if anything.
  std::string_view add(node_index step, const footprint& next) {
    const bool is_small = next.is_brief && next.items() <= abi::max_group_size && !next.is_reduction;
    if (const std::string_view obstacle = judge_sizes(next, is_small); !obstacle.empty()) return obstacle;
    fusion_group::stage added{step, next.extent, {}, false, next.is_reduction};
    std::string_view obstacle = current_.add(next, added.accesses, made_.cells.size());
    if (!obstacle.empty() && is_small && fits_one_group_ && !empty()) {
      phase following;
      obstacle = following.add(next, added.accesses, made_.cells.size() + current_.cells.size());
      if (!obstacle.empty()) return obstacle;
      end_phase();
      current_ = std::move(following);
      added.starts_phase = has_phases_ = true;
    }
    if (!obstacle.empty()) return obstacle;
    made_.stages.push_back(std::move(added));
    items_ = std::max(items_, next.items());
    cost_ += next.cost;
    argument_size_ += next.argument_size;
    fits_one_group_ &= is_small;
    has_long_stage_ |= !next.is_brief;
    return {};
  }

  fusion_group finish() && {
    end_phase();
    return std::move(made_);
  }

private:
  std::string_view judge_sizes(const footprint& next, bool is_small) const {
    if (empty()) return {};
    if (made_.stages.back().is_reduction) return "a reduction comes before it";
    const std::size_t cells = made_.cells.size() + current_.cells.size() + next.accesses.size();
    if (made_.stages.size() == most_stages || cost_ + next.cost > most_cost ||
        argument_size_ + next.argument_size + cells * cell_argument_size > most_argument_size)
      return group_is_full;
    if (has_phases_ && !is_small)
      return "it is too large for the one work-group that runs the commands before it";
    if (next.is_reduction && next.items() != items_) return "it reduces over another number of items";
    if (!next.is_brief && has_long_stage_ && !is_chain_ &&
        std::min(items_, next.items()) < items_that_fill_device)
      return "it can run beside the kernel before it, which is faster";
    return {};
  }

  void end_phase() {
    for (const cell_access& each : current_.cells) made_.cells.push_back(each.cell);
  }

  fusion_group made_;
  phase current_;
  std::set<node_index> awaited_;
  std::uint64_t items_ = 0;
  std::size_t cost_ = 0, argument_size_ = 0;
  bool fits_one_group_ = true, has_phases_ = false, has_long_stage_ = false, is_chain_ = true;
};

// Goes backwards with the blocks that will be freed before anything reads them. An access in such a block is
// the last that matters; a phase keeps the verdict on the latest access to each cell.
void mark_dead_accesses(std::span<const blueprint::step> steps, std::span<footprint> footprints) {
  constexpr std::size_t most_blocks = 64;
  std::vector<cell_access> unread;
  for (std::size_t step = steps.size(); step-- > 0;) {
    const work& does = *steps[step].does;
    footprint& touched = footprints[step];
    if (does.type == node_type::async_free && does.memory != nullptr && !does.memory->is_zeroed()) {
      const auto start = reinterpret_cast<std::uint64_t>(does.memory->address());
      if (unread.size() == most_blocks) unread.erase(unread.begin());
      unread.push_back({{}, start, start + does.memory->size(), false, false});
    }
    for (cell_access& access : touched.accesses)
      access.cell.is_dead = std::ranges::any_of(unread, [&](const cell_access& block) {
        return block.first <= access.first && access.end <= block.end;
      });
    if (!does_nothing(does) && (!touched.obstacle.empty() || touched.is_scattered || touched.is_reduction))
      unread.clear();
    for (const cell_access& access : touched.accesses)
      if (!access.writes)
        std::erase_if(unread, [&](const cell_access& block) { return block.overlaps(access); });
  }
}

} // namespace

fusion_findings find_fusion_groups(const graph_device& where, const blueprint& source, node_index first,
                                   node_index end, bool drops_stores) {
  const auto steps = std::span(source.steps).subspan(first, end - first);
  std::vector<footprint> footprints = footprints_of(where, steps);
  if (drops_stores) mark_dead_accesses(steps, footprints);

  fusion_findings found;
  growing_group open;
  const auto close = [&] {
    fusion_group closed = std::exchange(open, {}).finish();
    if (closed.stages.size() > 1) found.groups.push_back(std::move(closed));
  };
  for (node_index index = first; index < end; ++index) {
    const blueprint::step& step = source.steps[index];
    const footprint& next = footprints[index - first];
    if (does_nothing(*step.does)) {
      if (!open.empty() && !open.may_take(index, step)) close();
      continue;
    }
    std::string_view reason = next.obstacle;
    if (reason.empty())
      reason = open.may_take(index, step) ? open.add(index, next)
                                          : "it waits for other commands than those before it";
    if (reason.empty()) continue;
    found.refusals.push_back({index, reason});
    if (open.empty()) continue;
    close();
    if (next.obstacle.empty() && open.may_take(index, step)) open.add(index, next);
  }
  close();
  return found;
}

} // namespace sheaf::graph
