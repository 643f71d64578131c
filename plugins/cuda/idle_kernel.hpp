#pragma once

#include "cuda/device.hpp"
#include "cuda/operation.hpp"

namespace sheaf::plugin::cuda {

// The context is current. A launch that does nothing. In an updatable graph it holds the place of a kernel
// or fill that has nothing to do, so that an update changes one node and not the graph's structure. With
// `may_start_early` it waits for its predecessor by itself, and so passes the order on along a chain.
kernel_operation idle_launch(device& gpu, bool may_start_early);

} // namespace sheaf::plugin::cuda
