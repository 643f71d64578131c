// The host's own processor as a device.
#pragma once

#include "compiler/target.hpp"

namespace sheaf::compiler::cpu {

// Adds one target, which makes an image for each x86-64 level that the command line names.
void add_targets(target_list& targets);

} // namespace sheaf::compiler::cpu
