// Parses the source again, as a device compiler would, for files that test the device's macros.
#pragma once

#include "compiler/ir.hpp"

namespace sheaf::compiler {

// With the host's types and calling convention, and __SYCL_DEVICE_ONLY__. `quiet` drops #warning.
llvm::Expected<std::unique_ptr<llvm::Module>> parse_for_cpu(llvm::LLVMContext& context, bool quiet);
// For NVPTX, so that inline PTX and its builtins are understood.
llvm::Expected<std::unique_ptr<llvm::Module>> parse_for_gpu(llvm::LLVMContext& context,
                                                            const std::string& architecture);

} // namespace sheaf::compiler
