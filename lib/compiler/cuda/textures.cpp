#include "compiler/cuda/lower.hpp"

namespace sheaf::compiler::cuda {

void lower_textures(llvm::Module&) {}

} // namespace sheaf::compiler::cuda
