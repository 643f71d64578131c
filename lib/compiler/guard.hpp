// Stands between a back end and the user, who should see a compile error and never a crash.
#pragma once

#include "compiler/ir.hpp"

#include "container/unit.hpp"

namespace sheaf::compiler {

using part_compiler = llvm::function_ref<llvm::Error(llvm::Module&, container::part&)>;

// Runs `compile` on a copy of `module`. If it fails, crashes, or LLVM reports an error, it is run again on
// fewer and fewer kernels, so that the error can name the one at fault.
llvm::Error compile_guarded(const llvm::Module& module, container::part& part, llvm::StringRef target,
                            part_compiler compile);

} // namespace sheaf::compiler
