#include "compiler/guarded_divisions.hpp"

#include "compiler/ir.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/LoopIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>

namespace sheaf::compiler {

using namespace llvm;

namespace {

// Where the original would not have run, the divisor may be anything. One that would trap becomes 1.
void divide_before(Loop& loop, Instruction& division) {
  builder build(loop.getLoopPreheader()->getTerminator());
  Type* type = division.getType();
  Value* dividend = build.CreateFreeze(division.getOperand(0));
  Value* divisor = build.CreateFreeze(division.getOperand(1));
  Value* traps = build.CreateIsNull(divisor);
  if (is_contained({Instruction::SDiv, Instruction::SRem}, division.getOpcode())) {
    Value* least = ConstantInt::get(type, APInt::getSignedMinValue(type->getScalarSizeInBits()));
    Value* is_least = build.CreateICmpEQ(dividend, least);
    Value* negates = build.CreateICmpEQ(divisor, Constant::getAllOnesValue(type));
    traps = build.CreateOr(traps, build.CreateAnd(is_least, negates));
  }
  divisor = build.CreateSelect(traps, ConstantInt::get(type, 1), divisor);
  replace_instruction(division,
                      build.CreateBinOp(cast<BinaryOperator>(division).getOpcode(), dividend, divisor));
}

void hide_result(Instruction& division) {
  Value* hidden = builder(division.getNextNode()).CreateFreeze(&division);
  division.replaceUsesWithIf(hidden, [&](const Use& use) { return use.getUser() != hidden; });
}

} // namespace

PreservedAnalyses guarded_divisions_pass::run(Function& function, FunctionAnalysisManager& analyses) {
  const LoopInfo& loops = analyses.getResult<LoopAnalysis>(function);
  const DominatorTree& dominators = analyses.getResult<DominatorTreeAnalysis>(function);
  SmallVector<std::pair<Loop*, Instruction*>> divisions;
  for (Loop* loop : loops.getLoopsInPreorder()) {
    if (!loop->isInnermost()) continue;
    // In this order, a quotient has left the loop before a division that uses it is looked at.
    LoopBlocksRPO blocks(loop);
    blocks.perform(&loops);
    for (BasicBlock* block : blocks)
      if (!loop->getLoopLatch() || !dominators.dominates(block, loop->getLoopLatch()))
        for (Instruction& instruction : *block)
          if (instruction.isIntDivRem() && !isSafeToSpeculativelyExecute(&instruction))
            divisions.emplace_back(loop, &instruction);
  }

  for (const auto& [loop, division] : divisions) {
    bool has_moved = false;
    if (loop->getLoopPreheader() && loop->makeLoopInvariant(division->getOperand(1), has_moved) &&
        loop->makeLoopInvariant(division->getOperand(0), has_moved))
      divide_before(*loop, *division);
    else
      hide_result(*division);
  }
  return divisions.empty() ? PreservedAnalyses::all() : PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace sheaf::compiler
