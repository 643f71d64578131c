// What ordinary C++ calls behind its author's back, such as complex division: device/library.cpp, as bitcode.
#pragma once

#include "compiler/ir.hpp"

namespace sheaf::compiler {

// For code that was parsed with the host's triple, whichever target will run it.
llvm::StringRef host_device_library();

// Defines those of the library's functions that `module` calls.
llvm::Error link_device_library(llvm::Module& module, llvm::StringRef bitcode);

// Defines the roundings to bfloat16 if `module` has such values, and returns them for the caller to keep
// alive: the back end adds its calls too late for the library to be linked, and libgcc has them only from
// version 13.
llvm::Expected<llvm::SmallVector<llvm::GlobalValue*>> link_bfloat_rounding(llvm::Module& module);

} // namespace sheaf::compiler
