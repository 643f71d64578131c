// Unrolls loops such as `for (int i = id; i < n; i += size) sum += a[i]`. Their index may wrap, so LLVM
// cannot count their rounds. Instead the exit tests of the next rounds are worked out ahead, exactly as those
// rounds would, and if none leaves, the rounds run as one block.
#include "compiler/cuda/lower.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace sheaf::compiler::cuda {

using namespace llvm;

namespace {

constexpr unsigned rounds_at_once = 4;
constexpr std::size_t longest_round = 48, longest_test = 10; // in instructions

using instruction_set = SmallSetVector<Instruction*, 8>;
using value_map = DenseMap<Value*, Value*>;

// Only loads that no store holds back can go out together.
bool only_gathers(const BasicBlock& round) {
  const auto loads_global = [](const Instruction& each) {
    const auto* load = dyn_cast<LoadInst>(&each);
    return load && is_contained({generic_space, global_space}, load->getPointerAddressSpace());
  };
  const auto is_bound = [](const Instruction& each) {
    const auto* call = dyn_cast<CallInst>(&each);
    return each.mayHaveSideEffects() || (call && (call->isConvergent() || !isa<IntrinsicInst>(call)));
  };
  return round.size() <= longest_round && any_of(round, loads_global) && none_of(round, is_bound);
}

// All that the exit test depends on, over any number of rounds. Empty unless that is plain arithmetic.
instruction_set exit_test_of(BasicBlock& round) {
  instruction_set test;
  test.insert(round.getTerminator());
  for (std::size_t next = 0; next < test.size(); ++next)
    for (Value* operand : test[next]->operands()) {
      auto* source = dyn_cast<Instruction>(operand);
      if (!source || source->getParent() != &round) continue;
      // Two copies of a freeze need not agree.
      if (!isa<PHINode, BinaryOperator, CastInst, ICmpInst, GetElementPtrInst>(source) ||
          source->isIntDivRem() || source->getType()->isFPOrFPVectorTy() || test.size() > longest_test)
        return {};
      test.insert(source);
    }
  return test;
}

class strided_loop {
public:
  strided_loop(BasicBlock& round, BasicBlock& before)
      : round_(round), before_(before), branch_(*cast<BranchInst>(round.getTerminator())),
        stays_if_true_(branch_.getSuccessor(0) == &round), build_(round.getContext()) {}

  void unroll(const instruction_set& test) {
    BasicBlock* exit = branch_.getSuccessor(stays_if_true_ ? 1 : 0);
    auto* ahead = BasicBlock::Create(round_.getContext(), "", round_.getParent(), &round_);
    auto* several = BasicBlock::Create(round_.getContext(), "", round_.getParent(), &round_);
    before_.getTerminator()->replaceSuccessorWith(&round_, ahead);
    build_.SetInsertPoint(ahead);
    build_.SetCurrentDebugLocation(branch_.getDebugLoc());
    value_map start;
    for (PHINode& variable : round_.phis()) {
      PHINode* own = build_.CreatePHI(variable.getType(), 2);
      own->addIncoming(variable.getIncomingValueForBlock(&before_), &before_);
      variable.setIncomingValueForBlock(&before_, start[&variable] = own);
      variable.replaceIncomingBlockWith(&before_, ahead);
    }

    // A test behind one that leaves may be poison, which a logical `and` keeps out.
    value_map values = start;
    Value* all_stay = nullptr;
    for (unsigned number = 1; number < rounds_at_once; ++number, advance(values)) {
      Value* stays = copy_round(values, &test);
      all_stay = all_stay ? build_.CreateLogicalAnd(all_stay, stays) : stays;
    }
    build_.CreateCondBr(all_stay, several, &round_);

    build_.SetInsertPoint(several);
    values = start;
    for (unsigned number = 1; number < rounds_at_once; ++number, advance(values)) copy_round(values, nullptr);
    build_.CreateCondBr(copy_round(values, nullptr), ahead, exit);
    for (PHINode& result : exit->phis())
      result.addIncoming(value_of(result.getIncomingValueForBlock(&round_), values), several);
    advance(values);
    for (PHINode& variable : round_.phis())
      cast<PHINode>(start[&variable])->addIncoming(values[&variable], several);
  }

private:
  static Value* value_of(Value* original, const value_map& values) {
    Value* copy = values.lookup(original);
    return copy ? copy : original;
  }

  // Returns whether the loop goes on after it.
  Value* copy_round(value_map& values, const instruction_set* only) {
    for (Instruction& original : round_) {
      if (isa<PHINode>(original) || original.isTerminator() || (only && !only->contains(&original))) continue;
      Instruction* copy = original.clone();
      for (Use& operand : copy->operands()) operand = value_of(operand, values);
      values[&original] = build_.Insert(copy);
      copy->setDebugLoc(original.getDebugLoc());
    }
    Value* condition = value_of(branch_.getCondition(), values);
    return stays_if_true_ ? condition : build_.CreateNot(condition);
  }

  void advance(value_map& values) const {
    value_map next;
    for (PHINode& variable : round_.phis())
      next[&variable] = value_of(variable.getIncomingValueForBlock(&round_), values);
    values = std::move(next);
  }

  BasicBlock &round_, &before_;
  BranchInst& branch_;
  bool stays_if_true_;
  builder build_;
};

} // namespace

void unroll_strided_loops(Module& module) {
  const TargetLibraryInfoImpl library{Triple(module.getTargetTriple())};
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    DominatorTree dominators(function);
    LoopInfo loops(dominators);
    TargetLibraryInfo calls(library);
    AssumptionCache assumptions(function);
    ScalarEvolution evolution(function, calls, assumptions, dominators, loops);
    SmallVector<Loop*> chosen;
    for (Loop* loop : loops.getLoopsInPreorder()) {
      BasicBlock& round = *loop->getHeader();
      if (loop->getNumBlocks() == 1 && loop->getExitBlock() && isa<BranchInst>(round.getTerminator()) &&
          (hasUnrollTransformation(loop) & TM_Disable) == 0 && only_gathers(round) &&
          !exit_test_of(round).empty() && isa<SCEVCouldNotCompute>(evolution.getBackedgeTakenCount(loop)))
        chosen.push_back(loop);
    }
    for (Loop* loop : chosen) simplifyLoop(loop, &dominators, &loops, nullptr, nullptr, nullptr, false);
    for (Loop* loop : chosen) formLCSSA(*loop, dominators, &loops, nullptr);
    for (Loop* loop : chosen)
      if (const instruction_set test = exit_test_of(*loop->getHeader());
          !test.empty() && loop->getLoopPreheader())
        strided_loop(*loop->getHeader(), *loop->getLoopPreheader()).unroll(test);
  }
}

} // namespace sheaf::compiler::cuda
