// Refuses kernels that the optimiser and the assembler would take too long over.
#pragma once

#include "compiler/check.hpp"

namespace sheaf::compiler {

// `root` is lifted. The limit is on the instructions of each function that it reaches, with the unrolling
// that the source insists on.
std::optional<problem> check_size(llvm::Function& root, const std::string& subject, std::uint64_t limit);

} // namespace sheaf::compiler
