// NVIDIA's GPUs.
#pragma once

#include "compiler/target.hpp"

namespace sheaf::compiler::cuda {

// Adds a target for each architecture that the command line names.
void add_targets(target_list& targets, const options& settings);

} // namespace sheaf::compiler::cuda
