// Rewrites a flattened kernel to use what its description says.
#pragma once

#include "compiler/device_code.hpp"

namespace sheaf::compiler {

// Folds constant arguments and known group sizes. Gives each specialization constant a place in the argument
// block, and notes that place in `kernel`, which may hold those of an earlier parse.
std::optional<problem> fold_description(llvm::Function& entry, container::kernel& kernel, llvm::Module& host,
                                        host_symbol_table& host_symbols);

// Builds in the sub-group size of the part's kernels, which must agree on it. Returns the sum of the narrow
// sizes for which the module is then right.
std::uint32_t fold_sub_group_width(llvm::Module& module, const container::part& part);

} // namespace sheaf::compiler
