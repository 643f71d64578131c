// Virtual calls, and calls through pointers that may have come from another kernel.
//
// Each image has its own code, so an address would mean nothing to the next kernel. A function's pointer is
// instead a number made from its name, and a call through one is a choice among the functions that it may be.
#pragma once

#include "compiler/scan.hpp"

namespace sheaf::compiler {

// `module` was lifted from the scan's, with the callable functions that it defines. A call that no function
// fits stays, for the check to refuse. Returns whether anything changed.
bool number_functions(llvm::Module& module, const source_scan& scan);

} // namespace sheaf::compiler
