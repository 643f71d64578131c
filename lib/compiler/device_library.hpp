// The parts of libc, libstdc++ and the compiler's own runtime that kernels may call.
#pragma once

#include "compiler/ir.hpp"

namespace sheaf::compiler {

// Defines those of them that `module` declares, from device/library.cpp.
llvm::Error link_device_library(llvm::Module& module);

} // namespace sheaf::compiler
