// Brings a copy of the scalar code into the form that the plan and the writers expect.
#pragma once

#include "compiler/ir.hpp"

namespace sheaf::compiler::cpu::wide {

struct obstacle {
  const llvm::Instruction* place;
  std::string reason;
};

// Afterwards the function has one return, no switch, loops in LLVM's simple and closed form, and few vectors.
// If it cannot be widened, it is left in any state.
std::optional<obstacle> prepare(llvm::Function& function);

// Gives each lane its own part of each variable on the stack.
std::optional<obstacle> spread_private_arrays(llvm::Function& function, unsigned width);

llvm::Value* own_lane(builder& build);

} // namespace sheaf::compiler::cpu::wide
