#include "compiler/cpu/wide/idle_items.hpp"

#include <llvm/ADT/SetVector.h>

namespace sheaf::compiler::cpu::wide {

using namespace llvm;

namespace {

// What all items of a row agree on. A sub-group's number is uniform only within a vector.
class row_values {
public:
  row_values(const lane_plan& plan, const Value& x) {
    own_.insert(&x);
    for (const Instruction& instruction : instructions(plan.function))
      if (!instruction.getType()->isVoidTy() && (!plan.shape_of(instruction).is_uniform() ||
                                                 orders_memory(instruction) || isa<AllocaInst>(instruction)))
        own_.insert(&instruction);
    for (std::size_t next = 0; next < own_.size();) // it grows meanwhile
      for (const User* user : own_[next++]->users()) {
        own_.insert(user);
        if (const auto* branch = dyn_cast<BranchInst>(user)) add_choices_of(*branch->getParent(), plan);
      }
  }

  [[nodiscard]] bool is_shared(const Value& value) const { return !own_.contains(&value); }

private:
  void add_choices_of(const BasicBlock& block, const lane_plan& plan) {
    const BasicBlock* join = plan.join_after(block);
    SmallSetVector<const BasicBlock*, 8> between(succ_begin(&block), succ_end(&block));
    for (std::size_t next = 0; next < between.size(); ++next) {
      for (const PHINode& phi : between[next]->phis()) own_.insert(&phi);
      if (between[next] != join) between.insert(succ_begin(between[next]), succ_end(between[next]));
    }
  }

  SmallSetVector<const Value*, 32> own_;
};

bool is_id(const Value& value, const Value& x) {
  const auto* shorter = dyn_cast<TruncInst>(&value);
  return &value == &x ||
         (shorter && shorter->getOperand(0) == &x && value.getType()->getIntegerBitWidth() >= 16);
}

// Also gives the way of the items that do not pass.
std::optional<std::pair<id_guard, BasicBlock*>> guard_at(const BranchInst& branch, const row_values& row,
                                                         const Value& x) {
  const auto* test = dyn_cast<ICmpInst>(branch.getCondition());
  if (!test) return std::nullopt;
  const unsigned side = is_id(*test->getOperand(0), x) ? 0 : 1;
  id_guard guard{test->getOperand(side), side == 0 ? test->getPredicate() : test->getSwappedPredicate(),
                 test->getOperand(1 - side)};
  if (!is_id(*guard.id, x) || !row.is_shared(*guard.limit)) return std::nullopt;
  const bool passes_if_true =
      ICmpInst::isLT(guard.order) || ICmpInst::isLE(guard.order) || guard.order == CmpInst::ICMP_EQ;
  if (!passes_if_true) guard.order = CmpInst::getInversePredicate(guard.order);
  if (guard.order == CmpInst::ICMP_EQ) guard.order = CmpInst::ICMP_ULE;
  return std::pair(guard, branch.getSuccessor(passes_if_true ? 1 : 0));
}

// As when an item notes the region that comes next, in a variable that no item reads.
bool changes_nothing_if_repeated(const Instruction& instruction, const row_values& row) {
  const auto* store = dyn_cast<StoreInst>(&instruction);
  if (!store) return !instruction.mayHaveSideEffects() && !orders_memory(instruction);
  const Value* place = store->getPointerOperand();
  return store->isSimple() && isa<Argument>(place) && row.is_shared(*store->getValueOperand()) &&
         all_of(place->users(), [](const User* user) { return isa<StoreInst>(user); });
}

} // namespace

id_guards find_id_guards(const lane_plan& plan, const Value& x) {
  const row_values row(plan, x);
  id_guards guards;
  SmallSetVector<const BasicBlock*, 8> idle_way;
  idle_way.insert(&plan.function.front());
  for (std::size_t next = 0; next < idle_way.size(); ++next) {
    const BasicBlock& block = *idle_way[next];
    if (!all_of(block, [&](const Instruction& each) { return changes_nothing_if_repeated(each, row); }))
      return id_guards();
    const auto* branch = dyn_cast<BranchInst>(block.getTerminator());
    if (!branch || !branch->isConditional()) {
      idle_way.insert(succ_begin(&block), succ_end(&block));
    } else if (const auto found = guard_at(*branch, row, x)) {
      guards[&block] = found->first;
      idle_way.insert(found->second);
    } else if (row.is_shared(*branch->getCondition())) {
      idle_way.insert(succ_begin(&block), succ_end(&block));
    } else {
      return id_guards();
    }
  }
  return guards;
}

} // namespace sheaf::compiler::cpu::wide
