// No device has long double, but code often uses it only to work out a constant, as <random> does.
#pragma once

#include "compiler/ir.hpp"

namespace sheaf::compiler {

// Takes one step towards folding such code in a flattened module: evaluates libm's functions of constants, or
// else unrolls short loops. Returns whether it changed anything, in which case it is worth simplifying again.
bool fold_long_double(llvm::Module& module);

bool has_long_double(const llvm::Function& function);

} // namespace sheaf::compiler
