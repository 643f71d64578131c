// Brings -Rpass-missed=sheaf-vectorize from a target, which works in a context of its own and without debug
// information, to the user's source line.
#pragma once

#include "compiler/ir.hpp"

#include <llvm/IR/DiagnosticInfo.h>

namespace sheaf::compiler {

struct remark {
  std::string file;
  unsigned line, column;
  std::string reason;
  auto operator<=>(const remark&) const = default;
};

// If the user wants the remarks, writes each instruction's place where it survives the loss of debug
// information.
void keep_places_for_remarks(llvm::Module& device_code);

// Does nothing unless places were kept.
void remark_not_vectorised(const llvm::Instruction& cause, const llvm::Twine& reason);
// For the handler of the context in which that was called.
std::optional<remark> remark_in(const llvm::DiagnosticInfo& diagnostic);

void show_remark(llvm::Module& host, const remark& made);

} // namespace sheaf::compiler
