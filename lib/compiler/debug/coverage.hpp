// What source-based coverage needs of functions that leave the host's module before they get their counters.
#pragma once

#include "compiler/ir.hpp"

namespace sheaf::compiler::debug {

// Runs `remove`, and keeps the names of the functions that it removes: llvm-cov refuses a whole program if
// one record lacks its name.
void keep_coverage_names(llvm::Module& host, llvm::function_ref<void()> remove);

// A function that differs from the host's of the same name gets a record of its own in `host`.
void carry_coverage(llvm::Module& module, const llvm::Module& source, llvm::Module& host);

} // namespace sheaf::compiler::debug
