// A blueprint's groups as launches of the plugin, and the blueprint that has those in their place.
#pragma once

#include "graph/fusion_groups.hpp"
#include "graph/plan.hpp"

#include <map>

namespace sheaf::graph {

// The source must be the same in each call, but for the changes that `follow` is told of. A group that fails
// at any point leaves its commands as they are.
class fused_graph {
public:
  fused_graph(const graph_device& where, const blueprint& source, bool updatable);

  // What the plugin has yet to compile or load.
  void list_unloaded(std::vector<std::shared_ptr<abi::fused_object>>& objects) const;
  // Returns whether nothing is left to load. With `may_wait`, it may wait for the device's running kernels.
  bool load(const blueprint& source, bool may_wait);
  bool has_launches() const;

  // Call it once all is loaded.
  blueprint assemble(const blueprint& source);
  // Proves the groups of the changed steps again, and gives the changes to the assembled blueprint. Nothing
  // if a group no longer holds or needs other code. `replaced` gets what runs in flight may still use.
  std::optional<change_list> follow(const blueprint& source, std::vector<node_index> changed,
                                    std::vector<work_ref>& replaced);

private:
  struct launch {
    node_index first = 0, last = 0;
    std::shared_ptr<abi::fused_object> object; // null after a failure
    work_ref does;                             // null until it is loaded
  };

  launch create(const blueprint& source, const fusion_group& group) const;
  bool load(const blueprint& source, launch& made, bool may_wait) const;

  const graph_device& where_;
  std::vector<launch> launches_;                              // in the order of their steps
  std::map<node_index, std::unique_ptr<fused_graph>> bodies_; // of loops and branches
  std::vector<node_index> assembled_step_;                    // by step of the source
};

// "kernel NAME", "the memcpy" and so on.
std::string describe(const work& does);

} // namespace sheaf::graph
