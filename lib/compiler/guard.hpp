// Stands between a back end and the user, who should see a compile error and never a crash.
#pragma once

#include "compiler/target.hpp"

namespace sheaf::compiler {

// Compiles a copy of `module` for the device. If it fails, crashes, or LLVM reports an error, it is run again
// on fewer and fewer kernels, so that the error can name the one at fault.
llvm::Error compile_guarded(const llvm::Module& module, container::part& part, const target& device);

} // namespace sheaf::compiler
