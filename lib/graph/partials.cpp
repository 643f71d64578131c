#include "graph/partials.hpp"

#include "memory/commands.hpp"
#include "sched/usm_block.hpp"
#include "support/arithmetic.hpp"

#include <cstring>

namespace sheaf::graph {

partials_memory::partials_memory(backend::device& device, const blueprint& source)
    : area_of_step_(source.steps.size(), no_area) {
  // A step passes its area on to the first successor that asks, so two steps with one area never run at once.
  std::vector<std::uint32_t> on_offer(source.steps.size(), no_area);
  for (std::size_t step = 0; step < source.steps.size(); ++step) {
    std::uint32_t& own = area_of_step_[step];
    for (const node_index earlier : source.steps[step].predecessors)
      if (own == no_area) std::swap(own, on_offer[earlier]);
    if (const std::size_t needed = source.steps[step].does->partials.size; needed != 0) {
      if (own == no_area) {
        own = static_cast<std::uint32_t>(areas_.size());
        areas_.push_back({.first_step = step});
      }
      areas_[own].size = std::max(areas_[own].size, needed);
    }
    on_offer[step] = own;
  }
  if (areas_.empty()) return;

  std::size_t total = 0;
  for (area& each : areas_) {
    each.offset = total;
    total += round_up(each.size, memory::default_alignment);
  }
  memory_ = memory::allocate({&device, abi::memory_kind::device, total},
                             "the partial results of a graph's reductions");
  sched::clear_memory(device, memory_.get(), total);
}

bool partials_memory::has_room(node_index step, const work& does) const {
  return does.partials.size <= (area_of_step_[step] == no_area ? 0 : areas_[area_of_step_[step]].size);
}

work_ref partials_memory::bind(node_index step, const work_ref& does) const {
  if (does->partials.size == 0) return does;
  const void* address = address_of(areas_[area_of_step_[step]]);
  auto bound = std::make_shared<work>(*does);
  std::memcpy(bound->bytes.data() + does->partials.offset, static_cast<const void*>(&address),
              sizeof address);
  return bound;
}

work_ref partials_memory::reset_before(node_index step) const {
  if (area_of_step_[step] == no_area || areas_[area_of_step_[step]].first_step != step) return nullptr;
  auto reset = std::make_shared<work>();
  reset->bytes = {std::byte{0}};
  reset->command = memory::fill_region(
      memory::bytes_at(address_of(areas_[area_of_step_[step]]), sched::partials_request::zeroed_size),
      nullptr, 1);
  return reset;
}

} // namespace sheaf::graph
