// The memory that each item of a command touches, given the command's real arguments.
#pragma once

#include "graph/builder.hpp"
#include "graph/linear_forms.hpp"

#include <sheaf/fusion.hpp>

namespace sheaf::graph {

struct cell_access {
  bool overlaps(const cell_access& other) const { return first < other.end && other.first < end; }

  abi::fused_cell cell{};
  std::uint64_t first = 0, end = 0; // bound the bytes of all items
  bool writes = false, is_certain = false;
};

enum class cell_relation { same, apart, tangled };
// Whether each item has the same bytes in both, or no byte is in both, or neither is proved.
cell_relation relation_of(const cell_access& left, const cell_access& right);

struct footprint {
  std::uint64_t items() const { return extent[0] * extent[1] * extent[2]; }

  std::string_view obstacle; // why the command cannot be fused, in the user's terms; then nothing else is set
  item_extent extent{};
  boost::container::small_vector<cell_access, 3> accesses;
  std::uint32_t cost = 0, argument_size = 0; // what it adds to a fused kernel
  bool is_brief = false, is_scattered = false, is_reduction = false;
};

// One for each step. Fills and copies are cut into the elements of a kernel nearby that uses their memory.
std::vector<footprint> footprints_of(const graph_device& where, std::span<const blueprint::step> steps);

} // namespace sheaf::graph
