// Kernels that must compile, but that no device can run.
#pragma once

#include "compiler/ir.hpp"

namespace sheaf::compiler {

// The reason of the first __sheaf_refuse that `root` reaches and that applies to it; empty if none does.
std::string refusal_of(llvm::Function& root, bool has_narrow_sub_groups);

} // namespace sheaf::compiler
