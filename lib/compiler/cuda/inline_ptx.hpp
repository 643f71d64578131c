// Instructions that are written as PTX text.
#pragma once

#include "compiler/ir.hpp"

#include <llvm/Support/ModRef.h>

#include <optional>

namespace sheaf::compiler::cuda {

// What the optimiser may assume of an instruction. By default, nothing.
struct ptx_effects {
  // It keeps its place among its like and the company of its warp, and keeps no address.
  static ptx_effects ordered(llvm::MemoryEffects memory) { return {memory, true}; }
  // It concerns only its own thread. Without an access to memory, it only works out a value.
  static ptx_effects solitary(llvm::MemoryEffects memory = llvm::MemoryEffects::none()) {
    return {memory, false};
  }

  std::optional<llvm::MemoryEffects> memory; // with this, it also ends
  bool is_ordered = true;
};

inline constexpr llvm::StringLiteral keeps_no_address = "sheaf-keeps-no-address";

llvm::CallInst* inline_ptx(builder& build, const llvm::Twine& text, const llvm::Twine& constraints,
                           llvm::Type* result, llvm::ArrayRef<llvm::Value*> arguments = {},
                           ptx_effects effects = {});

} // namespace sheaf::compiler::cuda
