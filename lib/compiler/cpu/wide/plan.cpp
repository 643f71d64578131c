#include "compiler/cpu/wide/plan.hpp"

#include <llvm/ADT/PostOrderIterator.h>

namespace sheaf::compiler::cpu::wide {

using namespace llvm;

// It starts from the hope that all is uniform. Shapes only get worse and sections only become masked, so it
// ends.
lane_plan::lane_plan(Function& scalar, unsigned width, bool arguments_vary)
    : function(scalar), width(width), dominators(scalar), loops(dominators), arguments_vary_(arguments_vary),
      joins_(scalar) {
  frontiers_.analyze(dominators);
  sections_.recalculate(scalar, &dominators, &joins_, &frontiers_);
  const auto order = to_vector(ReversePostOrderTraversal<Function*>(&scalar));
  list_steps(order);
  for (bool changed = true; changed;) {
    changed = false;
    for (BasicBlock* block : order) changed |= update(*block);
  }
}

void lane_plan::list_steps(ArrayRef<BasicBlock*> order) {
  for (BasicBlock* block : order) {
    const section* owner = sections_.getRegionFor(block);
    const Loop* loop = loops.getLoopFor(block);
    steps_[owner].push_back({block, nullptr, loop});
    for (; owner->getEntry() == block && owner->getParent(); owner = owner->getParent()) {
      while (loop && owner->contains(loop->getHeader()) && owner->contains(loop->getLoopLatch()))
        loop = loop->getParentLoop();
      steps_[owner->getParent()].push_back({block, owner, loop});
    }
  }
}

bool lane_plan::update(BasicBlock& block) {
  bool changed = !block.phis().empty() && arrivals_differ(block) && mixing_.insert(&block).second;
  for (const Instruction& instruction : block) {
    if (instruction.getType()->isVoidTy()) continue;
    const shape before = shape_of(instruction);
    shape now = before;
    if (const auto* phi = dyn_cast<PHINode>(&instruction); !phi)
      now = either(now, derivation_of(instruction).result);
    else if (mixes_lanes(block))
      now = {};
    else
      for (const Value* incoming : phi->incoming_values()) now = either(now, shape_of(*incoming));
    shapes_[&instruction] = now;
    changed |= now != before;
  }
  const auto* branch = dyn_cast<BranchInst>(block.getTerminator());
  if (branch && branch->isConditional() && !shape_of(*branch->getCondition()).is_uniform())
    changed |= masked_.insert(sections_.getRegionFor(&block)).second;
  return changed;
}

bool lane_plan::arrivals_differ(BasicBlock& block) const {
  // A loop has one way in and one latch, and its lanes start each round together.
  if (loops.isLoopHeader(&block)) return false;
  const void* earlier_source = nullptr;
  bool has_masks = false;
  bool has_ways = false;
  for (BasicBlock* from : predecessors(&block)) {
    const void* source = from;
    const section* owner = sections_.getRegionFor(from);
    for (; !owner->contains(&block); owner = owner->getParent()) {
      if (is_masked(*owner)) return true;
      source = owner;
    }
    const Loop* loop = loops.getLoopFor(from);
    has_masks |= is_masked(*owner);
    has_ways |= earlier_source && earlier_source != source;
    has_ways |= source == from && loop && !loop->contains(&block);
    earlier_source = source;
  }
  return has_masks && has_ways;
}

bool lane_plan::may_lack_lanes(BasicBlock& block) const {
  for (const section* owner = sections_.getRegionFor(&block); owner; owner = owner->getParent())
    if (is_masked(*owner) && (owner->getEntry() != &block || loops.isLoopHeader(&block))) return true;
  return false;
}

shape lane_plan::shape_of(const Value& value) const {
  if (!isa<Instruction>(value)) return isa<Argument>(value) && arguments_vary_ ? shape() : uniform_shape;
  const auto found = shapes_.find(&value);
  return found == shapes_.end() ? shape{shape::unknown} : found->second;
}

derivation lane_plan::derivation_of(const Instruction& instruction) const {
  return derive(instruction, width, [&](const Value& value) { return shape_of(value); });
}

} // namespace sheaf::compiler::cpu::wide
