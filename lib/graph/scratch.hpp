// The scratch space of an executable's kernels, such as reductions. Kernels that may run side by side get
// separate slots; those along a path share one.
#pragma once

#include "graph/work.hpp"
#include "memory/allocation.hpp"

namespace sheaf::graph {

class scratch_space {
public:
  scratch_space(backend::device& device, const blueprint& source);

  bool has_room(node_index step, const work& does) const;
  // `does` itself, or a copy that has the address of the step's slot in its arguments.
  work_ref bind(node_index step, const work_ref& does) const;
  // If the step is the first to use its slot, a fill that zeroes what kernels expect to be zero; else null.
  work_ref reset_before(node_index step) const;

private:
  static constexpr std::uint32_t no_slot = UINT32_MAX;

  struct slot {
    std::size_t first_step = 0;
    std::size_t offset = 0, size = 0;
  };

  std::byte* address_of(const slot& which) const noexcept {
    return static_cast<std::byte*>(memory_.get()) + which.offset;
  }

  std::vector<std::uint32_t> slot_of_step_;
  std::vector<slot> slots_;
  memory::block memory_;
};

} // namespace sheaf::graph
