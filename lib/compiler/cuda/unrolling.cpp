#include "compiler/cuda/lower.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace sheaf::compiler::cuda {

using namespace llvm;

namespace {

// The largest loops, in instructions once unrolled. Unrolling is worth more where it lets a private array
// live in registers.
constexpr std::uint64_t most_unrolled = 800;
constexpr std::uint64_t most_unrolled_with_arrays = 4000;
constexpr std::uint64_t most_in_streaming_loop = 48;
constexpr unsigned streaming_copies = 4;

struct loop_summary {
  std::uint64_t size = 0; // once its inner loops are unrolled
  bool uses_private_array = false, loads = false, loads_beyond_item = false, is_convergent = false;
};

void ask_for(Loop& loop, StringRef property, Metadata* value = nullptr) {
  LLVMContext& context = loop.getHeader()->getContext();
  SmallVector<Metadata*, 2> operands{MDString::get(context, property)};
  if (value) operands.push_back(value);
  loop.setLoopID(
      makePostTransformationMetadata(context, loop.getLoopID(), {}, MDNode::get(context, operands)));
}

loop_summary summarize(const Loop& loop, const LoopInfo& loops) {
  loop_summary summary;
  for (const BasicBlock* block : loop.blocks())
    for (const Instruction& instruction : *block) {
      if (loops.getLoopFor(block) == &loop && !isa<PHINode, GetElementPtrInst, BranchInst>(instruction))
        ++summary.size;
      const Value* address = getLoadStorePointerOperand(&instruction);
      const bool is_private = address && isa<AllocaInst>(getUnderlyingObject(address));
      summary.uses_private_array |= is_private;
      summary.loads |= isa<LoadInst>(instruction);
      summary.loads_beyond_item |= isa<LoadInst>(instruction) && !is_private;
      if (const auto* call = dyn_cast<CallInst>(&instruction)) summary.is_convergent |= call->isConvergent();
    }
  return summary;
}

// Returns the loop's size after unrolling.
std::uint64_t plan(Loop& loop, const LoopInfo& loops, ScalarEvolution& evolution) {
  loop_summary summary = summarize(loop, loops);
  for (Loop* inner : loop) summary.size += plan(*inner, loops, evolution);
  if (hasUnrollTransformation(&loop) != TM_Unspecified || !loop.getLoopLatch()) return summary.size;

  LLVMContext& context = loop.getHeader()->getContext();
  if (const std::uint64_t trips = evolution.getSmallConstantTripCount(&loop); trips != 0) {
    if (trips * summary.size > (summary.uses_private_array ? most_unrolled_with_arrays : most_unrolled))
      return summary.size;
    ask_for(loop, "llvm.loop.unroll.full");
    return trips * summary.size;
  }
  // A thread issues in order, so only unrolling gives it several loads in flight.
  if (!loop.isInnermost() || !summary.loads || summary.is_convergent ||
      summary.size > most_in_streaming_loop || !loop.getExitingBlock() ||
      isa<SCEVCouldNotCompute>(evolution.getBackedgeTakenCount(&loop)))
    return summary.size;
  ask_for(loop, "llvm.loop.unroll.count",
          ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), streaming_copies)));
  // By itself LLVM would mark the result "nounroll". ptxas knows the registers, and may go further; but a
  // loop over a private array has too few rounds for that.
  if (summary.loads_beyond_item)
    ask_for(loop, "llvm.loop.unroll.followup_unrolled",
            MDNode::get(context, MDString::get(context, "llvm.loop.mustprogress")));
  return (streaming_copies + 1) * summary.size;
}

} // namespace

void plan_unrolling(Module& module) {
  const TargetLibraryInfoImpl library{Triple(module.getTargetTriple())};
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    DominatorTree dominators(function);
    LoopInfo loops(dominators);
    TargetLibraryInfo calls(library);
    AssumptionCache assumptions(function);
    ScalarEvolution evolution(function, calls, assumptions, dominators, loops);
    for (Loop* loop : loops) plan(*loop, loops, evolution);
  }
}

} // namespace sheaf::compiler::cuda
