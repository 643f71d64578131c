#include "compiler/vectoriser_faults.hpp"

#include "compiler/ir.hpp"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/LoopIterator.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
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

// The vectoriser may make a copy of the loop in which a stride that is a variable is 1.
const SCEVConstant* step_when_vectorised(const SCEV* step) {
  const auto is_variable = [](const SCEV* factor) {
    const auto* cast = dyn_cast<SCEVCastExpr>(factor);
    return isa<SCEVUnknown>(cast ? cast->getOperand() : factor);
  };
  const auto* product = dyn_cast<SCEVMulExpr>(step);
  const bool is_scaled = product && all_of(drop_begin(product->operands()), is_variable);
  return dyn_cast<SCEVConstant>(is_scaled ? product->getOperand(0) : step);
}

// The array that a load or store may step through with gaps small enough for others to fill.
const SCEV* strided_array(Instruction& access, PredicatedScalarEvolution& addresses) {
  constexpr std::uint64_t most_joined = 8; // LLVM's max-interleave-group-factor
  const SCEVAddRecExpr* address = addresses.getAsAddRec(getLoadStorePointerOperand(&access));
  if (!address) return nullptr;
  ScalarEvolution& evolution = *addresses.getSE();
  if (const SCEVConstant* step = step_when_vectorised(address->getStepRecurrence(evolution))) {
    const std::uint64_t size =
        access.getModule()->getDataLayout().getTypeAllocSize(getLoadStoreType(&access));
    const std::uint64_t bytes = step->getAPInt().abs().getLimitedValue();
    if (bytes <= size || bytes > most_joined * size) return nullptr;
  }
  return evolution.getPointerBase(address);
}

// Joined loads move up to the first of them, and joined stores down to the last.
bool has_interleaving_hazard(Loop& loop, const LoopInfo& loops, ScalarEvolution& evolution,
                             AAResults& aliases) {
  LoopBlocksRPO blocks(&loop);
  blocks.perform(&loops);
  PredicatedScalarEvolution addresses(evolution, loop);
  SmallVector<Instruction*> accesses;
  // By array and by load or store, the places in `accesses` of those that might be joined.
  DenseMap<std::pair<const SCEV*, unsigned>, SmallVector<std::size_t>> groups;
  for (BasicBlock* block : blocks)
    for (Instruction& access : *block) {
      if (!isa<LoadInst, StoreInst>(access)) continue;
      if (const SCEV* array = strided_array(access, addresses))
        groups[{array, access.getOpcode()}].push_back(accesses.size());
      accesses.push_back(&access);
    }

  BatchAAResults known(aliases);
  for (const auto& [key, members] : groups)
    for (const std::size_t member : members) {
      const bool is_load = key.second == Instruction::Load;
      const auto passed = is_load ? ArrayRef(accesses).take_front(member).drop_front(members.front())
                                  : ArrayRef(accesses).take_front(members.back() + 1).drop_front(member + 1);
      for (const Instruction* other : passed)
        if ((!is_load || isa<StoreInst>(other)) &&
            known.alias(MemoryLocation::get(accesses[member]), MemoryLocation::get(other)) !=
                AliasResult::NoAlias)
          return true;
    }
  return false;
}

} // namespace

PreservedAnalyses interleaving_hazards_pass::run(Function& function, FunctionAnalysisManager& analyses) {
  const LoopInfo& loops = analyses.getResult<LoopAnalysis>(function);
  bool changed = false;
  for (Loop* loop : loops.getLoopsInPreorder())
    if (loop->isInnermost() && loop->isAnnotatedParallel() &&
        has_interleaving_hazard(*loop, loops, analyses.getResult<ScalarEvolutionAnalysis>(function),
                                analyses.getResult<AAManager>(function))) {
      loop->setLoopID(makePostTransformationMetadata(function.getContext(), loop->getLoopID(),
                                                     {"llvm.loop.parallel_accesses"}, {}));
      changed = true;
    }
  return changed ? PreservedAnalyses::allInSet<CFGAnalyses>() : PreservedAnalyses::all();
}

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
