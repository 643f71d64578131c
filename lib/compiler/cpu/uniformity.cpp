#include "compiler/cpu/uniformity.hpp"

#include "compiler/builtins.hpp"
#include "compiler/cpu/lower.hpp"

#include <llvm/Analysis/PostDominators.h>

namespace sheaf::compiler::cpu {

using namespace llvm;

namespace {

bool varies_by_itself(const Instruction& instruction) {
  return isa<AllocaInst>(instruction) || orders_memory(instruction) ||
         callee_name(instruction) == builtin::local_id;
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

uniformity::uniformity(Function& kernel) {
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
  while (!pending.empty()) {
    const Instruction* instruction = pending.pop_back_val();
    if (instruction->isTerminator() && instruction->getNumSuccessors() > 1)
      spread_from_branch(*instruction->getParent());
    for (const User* user : instruction->users()) mark(*cast<Instruction>(user));
  }
}

} // namespace sheaf::compiler::cpu
