#include "compiler/cpu/uniformity.hpp"

#include "compiler/builtins.hpp"
#include "compiler/cpu/lower.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>

namespace sheaf::compiler::cpu {

using namespace llvm;

namespace {

bool varies_by_itself(const Instruction& instruction) {
  return isa<AllocaInst>(instruction) || orders_memory(instruction) ||
         callee_name(instruction) == builtin::local_id;
}

// An item can only wait for another by looking at what an atomic or volatile access gives it.
bool may_wait_for_item(const Instruction& instruction) {
  return orders_memory(instruction) && !instruction.use_empty() && !is_silent_call(instruction);
}

// Behind a lock or a flag, one item may store between two others' loads of one address, and that is no race.
SmallVector<const LoadInst*> loads_after_waiting(const Function& kernel,
                                                 const uniformity::block_set& after_group_barriers) {
  SmallSetVector<const Instruction*, 32> reached;
  for (const Instruction& instruction : instructions(kernel))
    if (may_wait_for_item(instruction)) reached.insert(&instruction);
  SmallVector<const LoadInst*> loads;
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const Instruction* instruction = reached[next];
    if (barrier_kind_of(*instruction) == barrier_kind::group) continue;
    if (const auto* load = dyn_cast<LoadInst>(instruction);
        load && !load->hasMetadata(LLVMContext::MD_invariant_load)) {
      const Value* object = getUnderlyingObject(load->getPointerOperand());
      const auto* table = dyn_cast<GlobalVariable>(object);
      if (object != kernel.getArg(0) && !(table && table->isConstant())) loads.push_back(load);
    }
    if (!instruction->isTerminator())
      reached.insert(instruction->getNextNode());
    else
      for (const BasicBlock* block : successors(instruction))
        if (!after_group_barriers.contains(block)) reached.insert(&block->front());
  }
  return loads;
}

bool is_dead_end(const BasicBlock& block) {
  return isa<UnreachableInst>(block.getTerminator()) && none_of(block, is_barrier);
}

// Items that fail an assertion never meet the others again, so the tree is built without their edges.
void build_without_dead_ends(PostDominatorTree& tree, Function& kernel) {
  SmallVector<std::tuple<Instruction*, unsigned, BasicBlock*>> hidden;
  for (BasicBlock& block : kernel) {
    Instruction* branch = block.getTerminator();
    const auto onward =
        find_if_not(successors(&block), [](const BasicBlock* next) { return is_dead_end(*next); });
    if (onward == succ_end(&block)) continue;
    for (unsigned i = 0; i < branch->getNumSuccessors(); ++i)
      if (is_dead_end(*branch->getSuccessor(i))) {
        hidden.emplace_back(branch, i, branch->getSuccessor(i));
        branch->setSuccessor(i, *onward);
      }
  }
  tree.recalculate(kernel);
  for (const auto& [branch, index, target] : hidden) branch->setSuccessor(index, target);
}

} // namespace

uniformity::uniformity(Function& kernel, const block_set& after_group_barriers) {
  PostDominatorTree joins;
  build_without_dead_ends(joins, kernel);

  SmallVector<const Instruction*> pending;
  const auto mark = [&](const Instruction& instruction) {
    if (varying_.insert(&instruction).second) pending.push_back(&instruction);
  };
  // Items part at the branch and are together again at its nearest post-dominator. What is computed
  // on the way, or chosen by the way taken, varies.
  const auto spread_from_branch = [&](const BasicBlock& from) {
    const DomTreeNode* node = joins.getNode(&from);
    const BasicBlock* join = node && node->getIDom() ? node->getIDom()->getBlock() : nullptr;
    if (join)
      for (const PHINode& phi : join->phis())
        if (count_if(successors(&from), [](const BasicBlock* next) { return !is_dead_end(*next); }) > 1)
          mark(phi);
    SmallPtrSet<const BasicBlock*, 16> seen;
    SmallVector<const BasicBlock*> blocks(successors(&from));
    while (!blocks.empty()) {
      const BasicBlock* block = blocks.pop_back_val();
      if (block == join || !seen.insert(block).second) continue;
      if (divergent_.insert(block).second) for_each(*block, mark);
      append_range(blocks, successors(block));
    }
  };

  for (const Instruction& instruction : instructions(kernel))
    if (varies_by_itself(instruction)) mark(instruction);
  for (const LoadInst* load : loads_after_waiting(kernel, after_group_barriers)) mark(*load);
  while (!pending.empty()) {
    const Instruction* instruction = pending.pop_back_val();
    if (instruction->isTerminator() && instruction->getNumSuccessors() > 1)
      spread_from_branch(*instruction->getParent());
    for (const User* user : instruction->users()) mark(*cast<Instruction>(user));
  }
}

} // namespace sheaf::compiler::cpu
