// Variables at the work-group scope of a hierarchical kernel, which SYCL puts in local memory. Where one
// thread runs the whole group, its registers and stack serve wherever the kernel cannot tell the difference.
#pragma once

#include "compiler/ir.hpp"

namespace sheaf::compiler {

// The kernel's function object, and each function that leads to a parallel_for_work_item.
llvm::SmallVector<llvm::Function*> group_scope_functions(llvm::Module& module);

// Before inlining, while scopes are still functions. Marks the variables of those functions, except
// private_memory. They are also pinned: the optimiser, which knows only one thread, leaves them in memory.
void mark_group_variables(llvm::Module& module);
bool is_group_variable(const llvm::Instruction& instruction);

// After inlining. Unpins those that no item changes, and returns whether there were any. Once optimised, they
// may uncover more.
bool release_group_variables(llvm::Module& module);
void unpin_group_variables(llvm::Module& module);

// Last. Moves a marked variable to local memory if its address may reach an address-space cast, an
// atomic operation (which a GPU cannot apply to its stack) or code that we cannot see.
void place_group_variables(llvm::Function& root);

bool is_private_memory(const llvm::Type* type);
bool holds_private_memory(const llvm::Type* type);
void erase_lifetime_marks(llvm::AllocaInst& variable);
llvm::CallInst* add_local_variable(llvm::Function& kernel, std::uint64_t size, llvm::Align alignment);
void move_to_local_memory(llvm::AllocaInst& variable);

} // namespace sheaf::compiler
