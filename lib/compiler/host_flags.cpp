#include "compiler/host_flags.hpp"

#include "compiler/builtins.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/Local.h>

namespace sheaf::compiler {

using namespace llvm;

namespace {

bool is_instrumentation(const Instruction& instruction) {
  // -fprofile-generate has already put in its counters at -O0.
  const Value* written = isa<AtomicRMWInst>(instruction) ? instruction.getOperand(0)
                         : isa<StoreInst>(instruction)   ? instruction.getOperand(1)
                                                         : nullptr;
  if (written) return getUnderlyingObject(written)->getName().starts_with("__profc_");

  constexpr StringLiteral prefixes[] = {
      "__ubsan_handle_", "__cyg_profile_func_", "__llvm_profile_", "llvm.instrprof.", "llvm.var.annotation",
      "llvm.ubsantrap",  "llvm.pseudoprobe",    "llvm.fake.use",   "__asan_",         "__sanitizer_"};
  const StringRef callee = callee_name(instruction);
  return any_of(prefixes, [&](StringRef prefix) { return callee.starts_with(prefix); });
}

// What -frounding-math, -ftrapping-math and -ffp-model=strict make of arithmetic. A device always rounds to
// nearest and has no traps. Returns null for another mode that the source asks for, which the check refuses.
Value* in_default_environment(ConstrainedFPIntrinsic& call) {
  const RoundingMode mode = call.getRoundingMode().value_or(RoundingMode::Dynamic);
  if (mode != RoundingMode::Dynamic && mode != RoundingMode::NearestTiesToEven) return nullptr;
  builder build(&call);
  if (isa<FPMathOperator>(call)) build.setFastMathFlags(call.getFastMathFlags());
  const SmallVector<Value*> operands(call.arg_begin(), call.arg_begin() + call.getNonMetadataArgCount());
  const auto instruction = [&](unsigned opcode) {
    return Instruction::isCast(opcode)
               ? build.CreateCast(static_cast<Instruction::CastOps>(opcode), operands[0], call.getType())
               : build.CreateNAryOp(opcode, operands);
  };
  if (const auto* comparison = dyn_cast<ConstrainedFPCmpIntrinsic>(&call))
    return build.CreateFCmp(comparison->getPredicate(), operands[0], operands[1]);
  switch (call.getIntrinsicID()) {
#define INSTRUCTION(name, arguments, rounds, constrained)                                                    \
  case Intrinsic::constrained: return instruction(Instruction::name);
#define FUNCTION(name, arguments, rounds, constrained)                                                       \
  case Intrinsic::constrained: return build.CreateIntrinsic(call.getType(), Intrinsic::name, operands);
#define CMP_INSTRUCTION(...)
#include <llvm/IR/ConstrainedOps.def>
  default: return nullptr;
  }
}

} // namespace

void remove_host_branches(Function& function) {
  for (BasicBlock& block : function)
    if (auto* invoke = dyn_cast<InvokeInst>(block.getTerminator())) changeToCall(invoke);
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* call = dyn_cast<CallInst>(&instruction);
    if (callee_name(instruction) == builtin::is_device)
      replace_instruction(instruction, ConstantInt::getTrue(instruction.getType()));
    else if (call && !call->isInlineAsm())
      call->setAttributes(call->getAttributes().removeFnAttributes(call->getContext()));
  }
  removeUnreachableBlocks(function);
}

void remove_host_code(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function)))
    if (auto* invoke = dyn_cast<InvokeInst>(&instruction); is_instrumentation(instruction))
      (invoke ? changeToCall(invoke) : &instruction)->eraseFromParent();
  remove_host_branches(function);
}

void use_default_environment(Module& module) {
  for (Instruction* instruction : all_instructions(module))
    if (auto* call = dyn_cast<ConstrainedFPIntrinsic>(instruction))
      if (Value* plain = in_default_environment(*call)) replace_instruction(*call, plain);
}

void keep_host_loops_rolled(Module& host) {
  LLVMContext& context = host.getContext();
  MDNode* rolled = MDNode::get(context, MDString::get(context, "llvm.loop.unroll.disable"));
  // The back edges of one loop share its properties.
  DenseMap<MDNode*, MDNode*> marked;
  for (Function& function : host)
    for (BasicBlock& block : function) {
      MDNode* loop = block.getTerminator()->getMetadata(LLVMContext::MD_loop);
      if (!loop || any_of<std::array<StringRef, 3>>(
                       {"llvm.loop.unroll.enable", "llvm.loop.unroll.full", "llvm.loop.unroll.count"},
                       [&](StringRef pragma) { return findOptionMDForLoopID(loop, pragma) != nullptr; }))
        continue;
      MDNode*& properties = marked[loop];
      if (!properties) properties = makePostTransformationMetadata(context, loop, {}, rolled);
      block.getTerminator()->setMetadata(LLVMContext::MD_loop, properties);
    }
}

} // namespace sheaf::compiler
