#include "compiler/item_scopes.hpp"

#include "compiler/builtins.hpp"

#include <llvm/ADT/SetVector.h>

namespace sheaf::compiler {

using namespace llvm;

std::optional<item_scopes> item_scopes::find(Function& function) {
  item_scopes found;
  DenseMap<const BasicBlock*, const CallInst*> at_start{{&function.getEntryBlock(), nullptr}};
  SmallPtrSet<const CallInst*, 8> ended;
  SmallVector<const BasicBlock*> pending{&function.getEntryBlock()};
  while (!pending.empty()) {
    const BasicBlock* block = pending.pop_back_val();
    const CallInst* scope = at_start.lookup(block);
    for (const Instruction& instruction : *block) {
      const StringRef callee = callee_name(instruction);
      if (scope && (callee == builtin::begin_items || isa<ReturnInst>(instruction))) return std::nullopt;
      if (callee == builtin::begin_items) scope = cast<CallInst>(&instruction);
      if (scope) found.scopes_[&instruction] = scope;
      if (callee != builtin::end_items) continue;
      if (!scope || !ended.insert(scope).second) return std::nullopt;
      scope = nullptr;
    }
    for (const BasicBlock* next : successors(block)) {
      const auto [known, is_new] = at_start.try_emplace(next, scope);
      if (is_new) pending.push_back(next);
      if (known->second != scope && !is_dead_end(*next)) return std::nullopt;
    }
  }
  return found;
}

bool item_scopes::may_change(const AllocaInst& variable, const User* except) const {
  return any_of(uses_of_address(variable), [&](const Use* use) {
    if (use->getUser() == except) return false;
    return !is_plain_access(*use) || (writes_through(*use) && scope_of(*cast<Instruction>(use->getUser())));
  });
}

void erase_item_marks(Function& function) {
  for (const StringRef mark : {builtin::begin_items, builtin::end_items})
    for (CallInst* call : calls_to(function, mark)) call->eraseFromParent();
}

SmallVector<const Use*> uses_of_address(const Value& variable) {
  SmallVector<const Use*> uses;
  SmallSetVector<const Value*, 16> addresses;
  addresses.insert(&variable);
  for (std::size_t next = 0; next < addresses.size(); ++next)
    for (const Use& use : addresses[next]->uses())
      if (isa<GetElementPtrInst, PHINode, SelectInst>(use.getUser()))
        addresses.insert(use.getUser());
      else
        uses.push_back(&use);
  return uses;
}

bool is_plain_access(const Use& use) {
  const auto* user = cast<Instruction>(use.getUser());
  return isa<LoadInst, MemIntrinsic, CmpInst>(user) || user->isLifetimeStartOrEnd() || writes_through(use);
}

bool writes_through(const Use& use) {
  if (const auto* block = dyn_cast<MemIntrinsic>(use.getUser())) return &use == &block->getRawDestUse();
  return isa<StoreInst>(use.getUser()) && use.getOperandNo() == StoreInst::getPointerOperandIndex();
}

} // namespace sheaf::compiler
