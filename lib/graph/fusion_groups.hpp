// Finds the runs of a graph's steps that can be one launch, and proves that for each.
#pragma once

#include "graph/footprint.hpp"

namespace sheaf::graph {

// Steps that are neighbours in an order in which they can run, so making them one closes no cycle.
struct fusion_group {
  struct stage {
    node_index step;
    item_extent extent;
    boost::container::small_vector<abi::fused_access, 4> accesses;
    bool starts_phase, is_reduction;
  };

  node_index first() const { return stages.front().step; }
  node_index last() const { return stages.back().step; }

  std::vector<stage> stages; // at least two; any steps between them do nothing
  std::vector<abi::fused_cell> cells;
};

struct fusion_findings {
  // Why a step is not fused with the one before it.
  struct refusal {
    node_index step;
    std::string_view reason;
  };

  std::vector<fusion_group> groups;
  std::vector<refusal> refusals;
};

// Looks at the steps [first, end). With `drops_stores`, cells in memory that the graph frees unread are dead.
fusion_findings find_fusion_groups(const graph_device& where, const blueprint& source, node_index first,
                                   node_index end, bool drops_stores);

} // namespace sheaf::graph
