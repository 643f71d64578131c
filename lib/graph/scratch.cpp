#include "graph/scratch.hpp"

#include "memory/commands.hpp"
#include "sched/usm_block.hpp"
#include "support/arithmetic.hpp"

#include <cstring>

namespace sheaf::graph {

scratch_space::scratch_space(backend::device& device, const blueprint& source)
    : slot_of_step_(source.steps.size(), no_slot) {
  // Each step hands its slot on to at most one successor.
  std::vector<std::uint32_t> on_offer(source.steps.size(), no_slot);
  for (std::size_t step = 0; step < source.steps.size(); ++step) {
    std::uint32_t& own = slot_of_step_[step];
    for (const node_index earlier : source.steps[step].predecessors)
      if (own == no_slot) std::swap(own, on_offer[earlier]);
    if (const std::size_t needed = source.steps[step].does->scratch.size; needed != 0) {
      if (own == no_slot) {
        own = static_cast<std::uint32_t>(slots_.size());
        slots_.push_back({.first_step = step});
      }
      slots_[own].size = std::max(slots_[own].size, needed);
    }
    on_offer[step] = own;
  }
  if (slots_.empty()) return;

  std::size_t total = 0;
  for (slot& each : slots_) {
    each.offset = total;
    total += round_up(each.size, memory::default_alignment);
  }
  memory_ =
      memory::allocate({&device, abi::memory_kind::device, total}, "the scratch space of a graph's kernels");
  sched::clear_memory(device, memory_.get(), total);
}

bool scratch_space::has_room(node_index step, const work& does) const {
  return does.scratch.size <= (slot_of_step_[step] == no_slot ? 0 : slots_[slot_of_step_[step]].size);
}

work_ref scratch_space::bind(node_index step, const work_ref& does) const {
  if (does->scratch.size == 0) return does;
  const void* address = address_of(slots_[slot_of_step_[step]]);
  auto bound = std::make_shared<work>(*does);
  std::memcpy(bound->bytes.data() + does->scratch.offset, static_cast<const void*>(&address), sizeof address);
  return bound;
}

work_ref scratch_space::reset_before(node_index step) const {
  if (slot_of_step_[step] == no_slot || slots_[slot_of_step_[step]].first_step != step) return nullptr;
  auto reset = std::make_shared<work>();
  reset->bytes = {std::byte{0}};
  reset->command = memory::fill_region(
      memory::bytes_at(address_of(slots_[slot_of_step_[step]]), sched::scratch_request::zeroed_size), nullptr,
      1);
  return reset;
}

} // namespace sheaf::graph
