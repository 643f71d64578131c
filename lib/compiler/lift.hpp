// Lifts device code out of a module that clang made for the host.
#pragma once

#include "compiler/inlining.hpp"
#include "compiler/scan.hpp"

namespace sheaf::compiler {

// The result is fit for any target: no exceptions, instrumentation or host attributes, line tables at
// most, and each root flattened into one function, whatever the host's optimisation level. Only
// recursive functions, portable maths and the calls that `rules` keep stay apart.
llvm::Expected<std::unique_ptr<llvm::Module>> lift(const llvm::Module& source, const source_scan& scan,
                                                   llvm::StringRef device_library, inlining_rules rules);

} // namespace sheaf::compiler
