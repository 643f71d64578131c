// Works out which items of a sub-group have come the same way to each call of __sheaf_tangle.
#pragma once

#include "compiler/ir.hpp"

namespace sheaf::compiler {

// The kernel's calls are inlined. Afterwards its tangles are plain data, which no optimisation can change.
void resolve_tangles(llvm::Function& kernel);

} // namespace sheaf::compiler
