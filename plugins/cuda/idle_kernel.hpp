#pragma once

#include "cuda/device.hpp"
#include "cuda/operation.hpp"

namespace sheaf::plugin::cuda {

// The context is current. A launch that does nothing, for a launch or fill of size zero. It holds the
// command's place in an updatable graph, so that an update changes one node and not the graph's structure. If
// the command's kernel waits for its predecessor by itself, so does this one, which passes the order on along
// a chain.
kernel_operation idle_launch(device& gpu, const abi::command& empty);

} // namespace sheaf::plugin::cuda
