// What the optimiser may assume of a kernel's argument block, its first parameter.
#pragma once

#include "compiler/ir.hpp"

namespace sheaf::compiler {

// Marks the block as constant and wholly readable. A copy of a capture that is only read is then replaced by
// the capture itself. Otherwise a struct that is
// passed by value and indexed at run time would be copied to the stack by every item.
void describe_argument_block(llvm::Function& kernel, std::uint64_t size, llvm::Align alignment);

} // namespace sheaf::compiler
