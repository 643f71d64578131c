#include "cpu/kernel_checks.hpp"

#include "common/failure.hpp"
#include "support/arithmetic.hpp"

#include <algorithm>
#include <bit>

namespace sheaf::plugin::cpu {
namespace {

std::string_view verb_for(std::uint32_t kinds) {
  const bool writes = (kinds & abi::debug_writes) != 0;
  if ((kinds & abi::debug_is_atomic) != 0) return writes ? "writes it atomically" : "reads it atomically";
  return writes ? "writes it" : "reads it";
}

} // namespace

kernel_checks::kernel_checks(const abi::debug_kernel& kernel, const abi::cpu_work& work)
    : kernel_{kernel}, work_{work}, places_(saturated_product(work.group_size), &start_),
      races_{is_hierarchical() ? abi::max_group_size : places_.size()},
      scope_ids_(is_hierarchical() ? abi::max_group_size : 0) {}

void kernel_checks::give_turn(const abi::cpu_item& item, std::uint32_t rank) {
  item_ = &item;
  rank_ = rank;
}

std::string kernel_checks::spelled(const id& by_axis) const {
  std::string text;
  for (unsigned axis = kernel_.dimensions; axis-- > 0;)
    text += fmt::format("{}{}", text.empty() ? "" : ", ", by_axis[axis]);
  return "{" + text + "}";
}

std::string kernel_checks::name_of(std::uint32_t rank) const {
  const auto [width, height, depth] = work_.group_size;
  return "item " + spelled(is_hierarchical()
                               ? scope_ids_[rank]
                               : id{rank % width, rank / width % height, rank / width / height});
}

// An item of a range is the only one of a group that has its id.
std::string kernel_checks::running_name() const {
  const id group = std::to_array(item_->group_id);
  if (kernel_.kind == abi::kernel_kind::single_task) return "its only item";
  if (kernel_.kind == abi::kernel_kind::range) return "item " + spelled(group);
  const auto rank = actor();
  if (!rank) return fmt::format("the work-group of linear id {}", group[0]);
  return name_of(*rank) + " of work-group " + spelled(is_hierarchical() ? scope_group_ : group);
}

void kernel_checks::check_index(std::size_t index, std::size_t extent, int dimension) const {
  if (index >= extent)
    fail(abi::status::kernel_fault,
         "kernel '{}': accessor index {} is out of range: dimension {} has {} elements\n  {} uses it {}",
         kernel_.name, static_cast<std::ptrdiff_t>(index), dimension, extent, running_name(),
         places_[rank_]->describe());
}

void kernel_checks::report_barrier(std::string_view group, std::uint32_t waiting, std::uint32_t absent,
                                   item_state state) const {
  fail(abi::status::kernel_fault,
       "kernel '{}': only part of {}work-group {} reaches a barrier\n  {} waits {}\n  {} {}", kernel_.name,
       group, spelled(std::to_array(item_->group_id)), name_of(waiting), places_[waiting]->describe(),
       name_of(absent),
       state == item_state::finished ? "has returned" : "waits " + places_[absent]->describe());
}

void kernel_checks::pass_group_barrier(std::span<const fiber> group) {
  const auto waiting = static_cast<std::uint32_t>(
      std::ranges::find(group, item_state::at_group_barrier, &fiber::state) - group.begin());
  for (std::uint32_t rank = 0; rank < group.size(); ++rank)
    if (group[rank].state != item_state::at_group_barrier || places_[rank] != places_[waiting])
      report_barrier("", waiting, rank, group[rank].state);
  races_.order_all();
}

void kernel_checks::pass_lane_barrier(std::span<const fiber> lanes, std::uint32_t first, std::uint32_t due) {
  for (std::uint32_t left = due; left != 0;) {
    const auto waiting = static_cast<std::uint32_t>(std::countr_zero(left));
    const fiber& own = lanes[waiting];
    std::vector<std::uint32_t> met;
    for (std::uint32_t lane = 0; lane < lanes.size(); ++lane) {
      // An imported function in its ordinary form does not say for which lanes it waits.
      if (((own.awaited != 0 ? own.awaited : due) >> lane & 1U) == 0) continue;
      if (own.state == item_state::at_sub_group_barrier && own.awaited != 0 &&
          (lanes[lane].state != own.state || places_[first + lane] != places_[first + waiting]))
        report_barrier("a sub-group of ", first + waiting, first + lane, lanes[lane].state);
      if ((due >> lane & 1U) != 0) met.push_back(first + lane);
      left &= ~(1U << lane);
    }
    left &= ~(1U << waiting);
    races_.order(met);
  }
}

void kernel_checks::check_access(const void* address, std::size_t size, std::uint32_t kinds,
                                 const abi::debug_site* site, bool is_local) {
  const auto rank = actor();
  if (!rank || kernel_.kind != abi::kernel_kind::nd_range) return;
  const race_detector::access made{site != nullptr ? places_[rank_]->to(site) : places_[rank_], *rank, kinds};
  const bool is_atomic = (kinds & abi::debug_is_atomic) != 0;
  if (is_atomic) races_.before_atomic(address, made);
  if (const auto earlier = is_local ? races_.note_access(address, size, made) : std::nullopt)
    fail(abi::status::kernel_fault,
         "kernel '{}': two items of work-group {} race on local memory\n  {} {} {}\n  {} {} {}", kernel_.name,
         spelled(is_hierarchical() ? scope_group_ : std::to_array(item_->group_id)), name_of(earlier->item),
         verb_for(earlier->kinds), earlier->place->describe(), name_of(made.item), verb_for(made.kinds),
         made.place->describe());
  if (is_atomic) races_.after_atomic(address, made);
}

void kernel_checks::note_fence(bool acquires, bool releases) {
  if (const auto rank = actor()) races_.note_fence(*rank, acquires, releases);
}

void kernel_checks::start_scope_item(std::size_t rank, const std::size_t* local, const std::size_t* group) {
  if (rank >= scope_ids_.size()) return;
  scope_item_ = static_cast<std::uint32_t>(rank);
  std::reverse_copy(local, local + kernel_.dimensions, scope_ids_[rank].begin());
  std::reverse_copy(group, group + kernel_.dimensions, scope_group_.begin());
}

void kernel_checks::cross_scope() {
  if (!is_hierarchical()) return;
  scope_item_.reset();
  races_.order_all();
}

} // namespace sheaf::plugin::cpu
