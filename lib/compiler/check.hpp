// Finds what no device can run, and says how a kernel gets there.
#pragma once

#include "compiler/scan.hpp"

#include <llvm/IR/DebugLoc.h>

namespace sheaf::compiler {

struct problem {
  std::string message; // the construct and the kernel, then a line for each call on the way
  llvm::DebugLoc location;
};

// `root` is a lifted kernel or exported function, and `subject` names it for its author. Inline assembly is
// allowed only in a parse for the device itself.
std::optional<problem> check_device_code(llvm::Function& root, const std::string& subject,
                                         const source_scan& scan, bool allows_assembly);

// A problem at an instruction of a root itself.
problem problem_at(const llvm::Instruction& instruction, const llvm::Twine& message);

// As an ordinary compiler error.
void report(const llvm::Function& host_function, const problem& found);

} // namespace sheaf::compiler
