#include "compiler/cpu/wide/prepare.hpp"

#include "compiler/builtins.hpp"
#include "compiler/cpu/lower.hpp"
#include "compiler/cpu/wide/lanes.hpp"
#include "compiler/cpu/wide/vectors.hpp"
#include "compiler/pipeline.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Dominators.h>

namespace sheaf::compiler::cpu::wide {

using namespace llvm;

namespace {

// Beyond this, vectors would cost more in compile time than most such kernels gain.
constexpr unsigned most_instructions = 6000;

void split_vector_access(Instruction& access) {
  auto* type = dyn_cast<FixedVectorType>(getLoadStoreType(&access));
  if (!type || orders_memory(access) || !is_plain_element(type->getElementType())) return;
  builder build(&access);
  Type* element = type->getElementType();
  Value* whole = isa<LoadInst>(access) ? PoisonValue::get(type) : access.getOperand(0);
  for (unsigned index = 0; index < type->getNumElements(); ++index) {
    Value* place = build.CreateConstGEP1_64(element, getLoadStorePointerOperand(&access), index);
    const Align alignment = commonAlignment(getLoadStoreAlignment(&access),
                                            index * access.getDataLayout().getTypeStoreSize(element));
    if (isa<LoadInst>(access))
      whole = build.CreateInsertElement(whole, build.CreateAlignedLoad(element, place, alignment), index);
    else
      build.CreateAlignedStore(build.CreateExtractElement(whole, index), place, alignment);
  }
  replace_instruction(access, whole);
}

// The back end makes instructions of these calls too, but only the intrinsics have vector forms.
void use_intrinsic(CallInst& call, const TargetLibraryInfo& library) {
  const Intrinsic::ID operation =
      isa<IntrinsicInst>(call) ? Intrinsic::not_intrinsic : getIntrinsicForCallSite(call, &library);
  if (!has_vector_form(operation)) return;
  builder build(&call);
  replace_instruction(
      call, build.CreateIntrinsic(call.getType(), operation, SmallVector<Value*>(call.args()), &call));
}

bool is_only_a_hint(const Instruction& instruction) {
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  return call && call->use_empty() &&
         (call->isAssumeLikeIntrinsic() || call->getIntrinsicID() == Intrinsic::prefetch);
}

// A failed assertion never returns, so it may seem to go on as if it had held. The lanes around it then stay
// together.
void give_dead_ends_a_way_out(Function& function) {
  for (BasicBlock& block : function) {
    if (!isa<UnreachableInst>(block.getTerminator())) continue;
    block.getTerminator()->eraseFromParent();
    builder build(&block);
    BasicBlock* before = block.getSinglePredecessor();
    const auto* choice = before ? dyn_cast<BranchInst>(before->getTerminator()) : nullptr;
    BasicBlock* other = choice && choice->isConditional()
                            ? choice->getSuccessor(choice->getSuccessor(0) == &block ? 1 : 0)
                            : nullptr;
    if (other && !isa<UnreachableInst>(other->getTerminator()) && other->getSingleSuccessor() != &block) {
      for (PHINode& phi : other->phis()) phi.addIncoming(phi.getIncomingValueForBlock(before), &block);
      build.CreateBr(other);
    } else if (function.getReturnType()->isVoidTy()) {
      build.CreateRetVoid();
    } else {
      build.CreateRet(PoisonValue::get(function.getReturnType()));
    }
  }
}

// Lanes that run in step cannot wait for each other: the one that holds a lock would wait for the loop in
// which another spins.
std::string objection_to(const Instruction& instruction, const LoopInfo& loops) {
  if (any_of(instruction.operand_values(),
             [](const Value* value) { return value->getType()->getScalarType()->isBFloatTy(); }))
    return "it computes with the compiler's __bf16";
  if ((instruction.isAtomic() || instruction.isVolatile()) && !instruction.use_empty() &&
      loops.getLoopFor(instruction.getParent()))
    return "a loop reads an atomic or volatile value, so one item may be waiting for another";
  const auto* call = dyn_cast<CallInst>(&instruction);
  const StringRef name = callee_name(instruction);
  // Over a plain range, a stream knows only the thread that writes to it.
  if (is_contained({work_query, item_query, builtin::local_id, builtin::group_id}, name))
    return "it writes to a stream, or asks for a work-group that it does not have";
  if (!call || isa<IntrinsicInst>(call) || is_silent_call(*call)) return {};
  if (name.empty()) return "it has inline assembly";
  if (name == printf_function) return "it prints, and an item's lines should stay together";
  if (call->doesNotAccessMemory() || is_libm_function(name) || name == fault_service || name == space_service)
    return {};
  return "it calls '" + demangle(name) + "', which may wait for another item";
}

} // namespace

Value* own_lane(builder& build) {
  CallInst* lane = call_by_name(build, lane_query, build.getInt64Ty());
  mark_pure(*lane->getCalledFunction());
  return lane;
}

std::optional<obstacle> prepare(Function& function) {
  // What LLVM can do to a scalar loop, such as working out its result, it can no longer do to a wide one.
  run_passes(function, nullptr,
             "sroa<modify-cfg>,early-cse,loop-mssa(licm),loop(indvars,loop-deletion),"
             "instcombine<no-verify-fixpoint>,simplifycfg,loop(loop-deletion),simplifycfg");
  if (function.getInstructionCount() > most_instructions)
    return obstacle{&function.front().front(), "it has over " + std::to_string(most_instructions) +
                                                   " instructions between two barriers"};
  const TargetLibraryInfoImpl known{Triple(function.getParent()->getTargetTriple())};
  const TargetLibraryInfo library(known);
  for (Instruction& instruction : make_early_inc_range(instructions(function)))
    if (isa<LoadInst, StoreInst>(instruction))
      split_vector_access(instruction);
    else if (is_only_a_hint(instruction))
      instruction.eraseFromParent();
    else if (auto* call = dyn_cast<CallInst>(&instruction))
      use_intrinsic(*call, library);
  run_passes(function, nullptr, "scalarizer,instsimplify,adce,sink,lower-switch");
  give_dead_ends_a_way_out(function);
  run_passes(function, nullptr, "mergereturn,loop-simplify,lcssa");

  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  ReversePostOrderTraversal<const Function*> order(&function);
  if (containsIrreducibleCFG<const BasicBlock*>(order, loops))
    return obstacle{&function.front().front(), "a jump leads into the middle of a loop"};
  for (const Loop* loop : loops.getLoopsInPreorder())
    if (!loop->isLoopSimplifyForm() || loop->hasNoExitBlocks())
      return obstacle{loop->getHeader()->getTerminator(), "a loop has no end"};
  for (const Instruction& instruction : instructions(function))
    if (std::string reason = objection_to(instruction, loops); !reason.empty())
      return obstacle{&instruction, std::move(reason)};
  return std::nullopt;
}

} // namespace sheaf::compiler::cpu::wide
