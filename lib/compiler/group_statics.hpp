// Variables of the class work_group_static: each is one piece of local memory in every kernel that uses it.
#pragma once

#include "compiler/ir.hpp"

namespace sheaf::compiler {

bool is_group_static(const llvm::GlobalVariable& variable);

// Before inlining. One at block scope is static without saying so, so it becomes a global.
void make_group_statics_global(llvm::Module& module);

// After inlining. Gives local memory to each function that has such a variable to itself. Any other use stays
// a global's, for the checks to refuse.
void place_group_statics(llvm::Module& module, llvm::ArrayRef<llvm::Function*> kernels);

} // namespace sheaf::compiler
