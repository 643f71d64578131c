// A loop or a branch that the device cannot run by itself.
#pragma once

#include "graph/plan.hpp"

namespace sheaf::graph {

// A host task that reads the condition of `does`, and runs `body` while or if it holds. It borrows `body`,
// which must have been planned as the body of a host loop.
work_ref as_host_loop(const graph_device& where, const work& does, plan& body);

} // namespace sheaf::graph
