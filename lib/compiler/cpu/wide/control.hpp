// Writes a function's control flow for all lanes at once.
#pragma once

#include "compiler/cpu/wide/idle_items.hpp"

namespace sheaf::compiler::cpu::wide {

// Fills `wide`, which is empty. It has the parameters of the plan's function, as vectors where they vary, and
// perhaps a last one: the mask of the lanes to run, which must not be empty. If there are guards, it returns
// whether a later item may still pass one.
void write_wide_body(const lane_plan& plan, const id_guards& guards, llvm::Function& wide);

} // namespace sheaf::compiler::cpu::wide
