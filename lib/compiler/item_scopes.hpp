// Which code of a hierarchical kernel its items run, and which runs once for the group.
#pragma once

#include "compiler/ir.hpp"

namespace sheaf::compiler {

// An item scope reaches from a call of begin_items to its end_items. All else is group scope.
class item_scopes {
public:
  // Nothing if the calls do not pair up.
  static std::optional<item_scopes> find(llvm::Function& function);

  // The call that begins the instruction's scope; null at group scope.
  [[nodiscard]] const llvm::CallInst* scope_of(const llvm::Instruction& instruction) const {
    return scopes_.lookup(&instruction);
  }
  [[nodiscard]] bool empty() const { return scopes_.empty(); }

  // False only if items at most read the variable, and its address is kept nowhere. `except` is no use of it.
  [[nodiscard]] bool may_change(const llvm::AllocaInst& variable, const llvm::User* except = nullptr) const;

private:
  llvm::DenseMap<const llvm::Instruction*, const llvm::CallInst*> scopes_;
};

void erase_item_marks(llvm::Function& function);

// The code of a failed assertion belongs to no scope, since both kinds may share it.
inline bool is_dead_end(const llvm::BasicBlock& block) {
  return llvm::isa<llvm::UnreachableInst>(block.getTerminator());
}

// Each use of the variable's address or of one worked out from it, other than to work out another.
llvm::SmallVector<const llvm::Use*> uses_of_address(const llvm::Value& variable);
// Whether the use lets nothing else learn the address.
bool is_plain_access(const llvm::Use& use);
bool writes_through(const llvm::Use& use);

} // namespace sheaf::compiler
