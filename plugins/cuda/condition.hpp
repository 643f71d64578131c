// Conditional nodes, which run a graph while or if a value on the device is set. The context is current.
#pragma once

#include "cuda/device.hpp"
#include "cuda/operation.hpp"

namespace sheaf::plugin::cuda {

bool has_conditional_nodes();

// One node's value, and the kernel that sets it from an int in memory.
class condition_reader {
public:
  condition_reader(device& gpu, CUgraph graph, const int* condition);

  // It borrows from this object.
  kernel_operation launch() const;
  // Adds the node behind `last`, and puts it in that one's place. Returns its empty body, which it owns.
  CUgraph add_node(CUgraphNode& last, bool repeats) const;

private:
  device& gpu_;
  CUgraph graph_;
  struct {
    std::uint64_t handle;
    const int* condition;
  } arguments_;
};

} // namespace sheaf::plugin::cuda
