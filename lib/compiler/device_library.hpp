// What ordinary C++ calls behind its author's back, such as complex division: device/library.cpp, as bitcode.
#pragma once

#include "compiler/ir.hpp"

namespace sheaf::compiler {

// For code that was parsed with the host's triple, whichever target will run it.
llvm::StringRef host_device_library();

// Defines those of the library's functions that `module` calls.
llvm::Error link_device_library(llvm::Module& module, llvm::StringRef bitcode);

} // namespace sheaf::compiler
