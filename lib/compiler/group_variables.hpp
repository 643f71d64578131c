// Variables at the work-group scope of a hierarchical kernel, which SYCL puts in local memory. One thread
// runs the whole group, so its registers and stack serve wherever the kernel cannot tell the difference.
#pragma once

#include "compiler/ir.hpp"

namespace sheaf::compiler {

// Before inlining, while scopes are still functions. Marks the variables of the kernel's function object and
// of each function that leads to a parallel_for_work_item, except private_memory.
void mark_group_variables(llvm::Module& module);
bool is_group_variable(const llvm::Instruction& instruction);

// After inlining. Moves a marked variable to local memory if its address may reach an address-space cast, an
// atomic operation (which a GPU cannot apply to its stack) or code that we cannot see.
void place_group_variables(llvm::Function& root);

} // namespace sheaf::compiler
