// No device keeps items together by itself. So each item tracks its company: they vote at every branch that
// decides whether a tangle is reached, and take their earlier company back where the ways meet again.
#include "compiler/tangles.hpp"

#include "compiler/builtins.hpp"
#include "compiler/pipeline.hpp"

#include <sheaf/kernel.hpp>

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/IteratedDominanceFrontier.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace sheaf::compiler {

using namespace llvm;

namespace {

// With branches and loops properly nested, items meet at the first block that post-dominates their parting,
// also where the source has a `break` or `return` in between.
void nest_control_flow(Function& kernel) {
  for (BasicBlock& block : kernel)
    if (isa<UnreachableInst>(block.getTerminator()))
      ReplaceInstWithInst(block.getTerminator(), ReturnInst::Create(kernel.getContext()));
  run_passes(kernel, nullptr,
             "lower-switch,mergereturn,fix-irreducible,loop-simplify,unify-loop-exits,structurizecfg");
}

// The earliest block whose items all come to `block`, and come once; null if there is none before it.
BasicBlock* earlier_with_same_items(BasicBlock& block, const DominatorTree& dominators,
                                    const PostDominatorTree& joins, const LoopInfo& loops) {
  const Loop* loop = loops.getLoopFor(&block);
  BasicBlock* found = nullptr;
  for (const DomTreeNode* node = dominators.getNode(&block)->getIDom(); node; node = node->getIDom())
    if (joins.dominates(&block, node->getBlock()) && (!loop || loop->contains(node->getBlock())))
      found = node->getBlock();
  return found;
}

Value* own_sub_group(builder& build) {
  const auto ask = [&](StringRef query) {
    CallInst* call = call_by_name(build, query, build.getInt32Ty());
    describe_effects(*call->getCalledFunction());
    return call;
  };
  Value* width = ask(builtin::sub_group_width);
  Value* run =
      build.CreateLShr(build.getInt32(~0U), build.CreateSub(build.getInt32(abi::sub_group_size), width));
  return build.CreateShl(run, build.CreateAnd(ask(builtin::lane_id), build.CreateNeg(width)));
}

void vote_at(BranchInst& branch, AllocaInst& company) {
  builder build(&branch);
  Value* taken = build.CreateFreeze(branch.getCondition());
  branch.setCondition(taken);
  Value* before = build.CreateLoad(build.getInt32Ty(), &company);
  CallInst* votes = call_by_name(build, builtin::part_ballot, before->getType(), {before, taken});
  votes->getCalledFunction()->setConvergent();
  build.CreateStore(build.CreateAnd(before, build.CreateSelect(taken, votes, build.CreateNot(votes))),
                    &company);
}

} // namespace

void resolve_tangles(Function& kernel) {
  if (calls_to(kernel, builtin::tangle).empty()) return;
  nest_control_flow(kernel);
  const DominatorTree dominators(kernel);
  PostDominatorTree joins(kernel);
  const LoopInfo loops(dominators);

  SmallPtrSet<BasicBlock*, 8> asking;
  for (CallInst* call : calls_to(kernel, builtin::tangle)) asking.insert(call->getParent());
  ReverseIDFCalculator dependences(joins);
  dependences.setDefiningBlocks(asking);
  SmallVector<BasicBlock*> deciding;
  dependences.calculate(deciding);

  builder start(&kernel.getEntryBlock().front());
  AllocaInst* company = start.CreateAlloca(start.getInt32Ty());
  MapVector<BasicBlock*, AllocaInst*> company_at;
  for (BasicBlock& block : kernel) {
    BasicBlock* earlier = dominators.isReachableFromEntry(&block)
                              ? earlier_with_same_items(block, dominators, joins, loops)
                              : nullptr;
    if (!earlier) continue;
    AllocaInst*& kept = company_at[earlier];
    if (!kept) kept = start.CreateAlloca(start.getInt32Ty());
    builder build(&*block.getFirstInsertionPt());
    build.CreateStore(build.CreateLoad(build.getInt32Ty(), kept), company);
  }
  for (const auto& [block, kept] : company_at) {
    builder build(block->getTerminator());
    build.CreateStore(build.CreateLoad(build.getInt32Ty(), company), kept);
  }
  for (BasicBlock* block : deciding)
    if (auto* branch = dyn_cast<BranchInst>(block->getTerminator()); branch && branch->isConditional())
      vote_at(*branch, *company);
  start.SetInsertPoint(&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  start.CreateStore(own_sub_group(start), company);
  replace_calls(kernel, builtin::tangle,
                [&](builder& build, CallInst& call) { return build.CreateLoad(call.getType(), company); });
  run_passes(kernel, nullptr, "sroa<preserve-cfg>,adce");
}

} // namespace sheaf::compiler
