// Finds out whether graphs may fuse a kernel with others, and what one of its items touches.
#pragma once

#include "compiler/ir.hpp"

#include "container/unit.hpp"

#include <llvm/Target/TargetMachine.h>

namespace sheaf::compiler {

struct item_body {
  container::item_summary summary;
  // A copy of the kernel in its module, for the caller to use or erase; null unless the kernel is linear or
  // scattered. It reads captures and memory only in aligned pieces of up to eight bytes. Of a reduction it is
  // the form that runs one item at a time, between begin_item and end_item.
  llvm::Function* code = nullptr;
  llvm::SmallVector<llvm::Instruction*> accesses; // those of the summary
};

// Whether a load or a store is of one such piece.
bool is_one_piece(llvm::Instruction& access);

// `kernel` still has its builtins.
item_body make_item_body(llvm::Function& kernel, llvm::TargetMachine& machine);

} // namespace sheaf::compiler
