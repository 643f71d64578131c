// A device global lives in the runtime's memory, so that all images share it.
#pragma once

#include "compiler/unit_builder.hpp"

namespace sheaf::compiler {

// Replaces `variable`, in the code of the unit's last part, by a pointer that the runtime sets. The pointer's
// name stays unique when images are linked.
llvm::Error reach_through_pointer(llvm::GlobalVariable& variable, llvm::Module& host, built_unit& built);

// The runtime sets each of the part's pointers in every image, also those that only another parse uses.
void add_unused_pointers(llvm::Module& module, const container::part& part);

} // namespace sheaf::compiler
