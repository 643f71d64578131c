// Keeps the flags that are meant for host code out of kernels.
#pragma once

#include "compiler/ir.hpp"

namespace sheaf::compiler {

// Takes exception handling, and the branches for the host alone, out of a copied function.
void remove_host_branches(llvm::Function& function);
// And its instrumentation too.
void remove_host_code(llvm::Function& function);

// Turns arithmetic that heeds the host's floating-point environment into plain arithmetic.
void use_default_environment(llvm::Module& module);

// At -O1 and with -fno-unroll-loops clang marks every loop as if it had `#pragma nounroll`. The front end
// stops that for the kernels' sake, and this makes up for it in what remains of the host's code.
void keep_host_loops_rolled(llvm::Module& host);

} // namespace sheaf::compiler
