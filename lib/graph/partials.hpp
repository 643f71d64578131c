// The memory in which a plan's reductions keep their work-groups' partial results. Reductions that may run
// side by side get separate areas of it; those along one path share an area.
#pragma once

#include "graph/work.hpp"
#include "memory/allocation.hpp"

namespace sheaf::graph {

class partials_memory {
public:
  partials_memory(backend::device& device, const blueprint& source);

  // Whether the step's area is large enough for other work.
  bool has_room(node_index step, const work& does) const;
  // `does` itself, or a copy that has the address of the step's area in its arguments.
  work_ref bind(node_index step, const work_ref& does) const;
  // If the step is the first to use its area, a fill that zeroes what kernels expect to be zero; else null.
  work_ref reset_before(node_index step) const;

private:
  static constexpr std::uint32_t no_area = UINT32_MAX;

  struct area {
    std::size_t first_step = 0;
    std::size_t offset = 0, size = 0;
  };

  std::byte* address_of(const area& which) const noexcept {
    return static_cast<std::byte*>(memory_.get()) + which.offset;
  }

  std::vector<std::uint32_t> area_of_step_;
  std::vector<area> areas_;
  memory::block memory_;
};

} // namespace sheaf::graph
