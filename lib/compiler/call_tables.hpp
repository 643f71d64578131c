// Calls through pointers whose few possible targets are all known, as in std::visit's constant tables.
#pragma once

#include "compiler/ir.hpp"

namespace sheaf::compiler {

// Whether the pointer comes only from constants and from the function's own variables.
bool has_known_targets(const llvm::Value& pointer);

// Turns each such call into a choice among direct calls. Returns whether there was one.
bool make_calls_direct(llvm::Module& module);

} // namespace sheaf::compiler
