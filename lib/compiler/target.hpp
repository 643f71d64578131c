// What a kind of device adds to the compiler: one function from lifted code to images.
#pragma once

#include "compiler/ir.hpp"
#include "compiler/options.hpp"

#include "container/unit.hpp"

namespace sheaf::compiler {

// `module` holds just the code of `part`: its kernels under their symbols, or its exports. These add
// their images to the part.
llvm::Error compile_for_cpu(llvm::Module& module, container::part& part, const options& settings);
llvm::Error compile_for_cuda(llvm::Module& module, container::part& part, const std::string& architecture,
                             const options& settings);

} // namespace sheaf::compiler
