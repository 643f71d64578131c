// Puts a unit, its kernels' slots and its registration into the host's module.
#pragma once

#include "compiler/unit_builder.hpp"

namespace sheaf::compiler {

// A unit without parts leaves no container and no registration.
void embed(llvm::Module& host, const built_unit& built, std::optional<int> compression_level);

} // namespace sheaf::compiler
