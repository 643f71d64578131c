// Calls through pointers whose few possible targets are all known, as in std::visit's constant tables.
#pragma once

#include "compiler/ir.hpp"

#include <llvm/ADT/StringSet.h>

namespace sheaf::compiler {

class call_tables {
public:
  explicit call_tables(llvm::Module& module) : module_(module) {}

  // Turns each such call into a choice among direct calls. Returns whether there was one.
  bool make_calls_direct();

  // Once no more are found: the targets' addresses are now only compared, so small numbers can stand for
  // them. An address that leaves the kernel stays, for the check to refuse. Returns whether any was replaced.
  bool number_targets();

private:
  llvm::Module& module_;
  llvm::StringSet<> targets_; // by name, since the optimiser may erase one
};

} // namespace sheaf::compiler
