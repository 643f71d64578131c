// Only the last sub-group of a work-group can be short, and only if the group's size is no multiple of 32.
// Each collective would have to ask; a short kernel asks once, and has a copy of its code for either answer.
#include "compiler/builtins.hpp"
#include "compiler/cuda/lower.hpp"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace sheaf::compiler::cuda {

using namespace llvm;
using sycl::detail::device_feature;

namespace {

constexpr std::size_t most_instructions_to_copy = 2500;
constexpr StringLiteral whole_rows_mark = "sheaf_whole_rows";

Value* has_whole_rows(builder& build) {
  Value* items = build.getInt32(1);
  for (unsigned axis = 0; axis < abi::axes; ++axis)
    items = build.CreateMul(items, special_register(build, "ntid", axis));
  return build.CreateIsNull(build.CreateAnd(items, abi::sub_group_size - 1));
}

void split_by_rows(Function& kernel) {
  BasicBlock& entry = kernel.getEntryBlock();
  for (Instruction& each : make_early_inc_range(entry))
    if (const auto* variable = dyn_cast<AllocaInst>(&each);
        variable && variable->isStaticAlloca() && &each != &entry.front())
      each.moveBefore(entry, entry.begin());
  BasicBlock* general = entry.splitBasicBlock(entry.getFirstNonPHIOrDbgOrAlloca());
  const SmallVector<CallInst*> marks = calls_to(kernel, whole_rows_mark);

  ValueToValueMapTy copy_of;
  SmallVector<BasicBlock*> copies;
  for (BasicBlock* block : to_vector(drop_begin(make_pointer_range(kernel))))
    copy_of[block] = copies.emplace_back(CloneBasicBlock(block, copy_of, "", &kernel));
  remapInstructionsInBlocks(copies, copy_of);

  builder build(entry.getTerminator());
  build.CreateCondBr(has_whole_rows(build), cast<BasicBlock>(copy_of[general]), general,
                     MDBuilder(kernel.getContext()).createLikelyBranchWeights());
  entry.getTerminator()->eraseFromParent();
  for (CallInst* mark : marks) {
    replace_instruction(*cast<Instruction>(copy_of[mark]), build.getTrue());
    replace_instruction(*mark, build.getFalse());
  }
}

} // namespace

void mark_row_tests(Function& kernel) {
  for (CallInst* call : calls_to(kernel, builtin::has)) {
    const auto feature = enum_argument<device_feature>(*call, 0);
    if (feature != device_feature::whole_rows && feature != device_feature::short_last_row) continue;
    builder build(call);
    CallInst* mark = call_by_name(build, whole_rows_mark, call->getType());
    mark_pure(*mark->getCalledFunction());
    replace_instruction(*call, feature == device_feature::whole_rows ? mark : build.CreateNot(mark));
  }
}

void write_row_versions(Module& module) {
  for (Function& function : module)
    if (function.getInstructionCount() <= most_instructions_to_copy &&
        !calls_to(function, whole_rows_mark).empty())
      split_by_rows(function);
  replace_calls(module, whole_rows_mark, [](builder& build, CallInst&) {
    return build.CreateIntrinsic(Intrinsic::expect, build.getInt1Ty(),
                                 {has_whole_rows(build), build.getTrue()});
  });
}

} // namespace sheaf::compiler::cuda
