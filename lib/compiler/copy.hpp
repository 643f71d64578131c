// Copies what some functions reach into a module of its own. The cost is that of the copy alone.
#pragma once

#include "compiler/ir.hpp"

namespace sheaf::compiler {

struct copy_rules {
  // Whether a definition comes along, or only a declaration.
  llvm::function_ref<bool(const llvm::GlobalObject&)> wants_definition;
  // Edits a copied body before its references are followed, so what it cuts off is never copied.
  llvm::function_ref<void(const llvm::Function& original, llvm::Function& copy)> prepare;
  // Whether the records that tell a debugger where variables are come along.
  bool keeps_variables = false;
};

// Names are kept. The roots are external and every other definition is internal. Metadata is shared.
std::unique_ptr<llvm::Module> copy_reached(const llvm::Module& source, llvm::ArrayRef<llvm::Function*> roots,
                                           const copy_rules& rules = {});

} // namespace sheaf::compiler
