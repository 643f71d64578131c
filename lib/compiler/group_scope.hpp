// Lets every thread of a work-group run the group scope of a hierarchical kernel.
#pragma once

#include "compiler/item_scopes.hpp"

namespace sheaf::compiler {

// All threads work out the same values and so take the same branches. Only the leader changes memory, and a
// barrier stands wherever one thread could otherwise miss or overtake another's access.
// The kernel's remaining variables must be each thread's own.
void share_group_scope(llvm::Function& kernel, const item_scopes& scopes, unsigned dimensions);

} // namespace sheaf::compiler
