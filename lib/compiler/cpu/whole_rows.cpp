// A second form of a kernel that has shuffles, votes or collectives, for groups whose rows are whole
// sub-groups. The 32 lanes of a sub-group are those of vectors, so they exchange values in registers and
// never wait.
#include "compiler/builtins.hpp"
#include "compiler/cpu/lower.hpp"
#include "compiler/cpu/wide/lanes.hpp"
#include "compiler/cpu/wide/widen.hpp"
#include "compiler/optimisations.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace sheaf::compiler::cpu {

using namespace llvm;

namespace {

Value* exchange_in_vectors(builder& build, StringRef name, ArrayRef<Value*> arguments) {
  CallInst* call = call_by_name(build, name, build.getInt32Ty(), arguments);
  call->getCalledFunction()->setConvergent();
  call->getCalledFunction()->setOnlyAccessesInaccessibleMemory();
  return call;
}

bool is_row_length(const Instruction& instruction) {
  const auto* load = dyn_cast<LoadInst>(&instruction);
  std::int64_t offset = 0;
  return load &&
         callee_name(*GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset,
                                                       load->getDataLayout())) == work_query &&
         offset == offsetof(abi::cpu_work, group_size);
}

} // namespace

Function* copy_for_whole_rows(Function& body, const container::kernel& kernel) {
  const auto involves_lanes = [](const Instruction& instruction) {
    return is_contained({builtin::shuffle, builtin::ballot, builtin::sub_group_barrier, lane_step},
                        callee_name(instruction));
  };
  if (!is_enabled(optimisation::vector_lanes) || kernel.kind != abi::kernel_kind::nd_range ||
      kernel.required_group_size[0] % abi::sub_group_size != 0 || none_of(instructions(body), involves_lanes))
    return nullptr;
  ValueToValueMapTy copies;
  Function* copy = CloneFunction(&body, copies);
  replace_calls(*copy, builtin::has, [](builder& build, CallInst& call) {
    using sycl::detail::device_feature;
    return build.getInt1(enum_argument<device_feature>(call, 0) == device_feature::whole_rows);
  });
  replace_calls(*copy, builtin::shuffle, [](builder& build, CallInst& call) {
    return exchange_in_vectors(build, wide::lane_read, {call.getArgOperand(2), source_lane(build, call)});
  });
  replace_calls(*copy, builtin::ballot, [](builder& build, CallInst& call) {
    return build.CreateAnd(exchange_in_vectors(build, wide::lane_vote, call.getArgOperand(1)),
                           call.getArgOperand(0));
  });
  return copy;
}

void let_lanes_run_in_step(Function& copy) {
  // With this the lanes of a vector are seen to have one sub-group's number, in groups of any dimension.
  for (Instruction& instruction : make_early_inc_range(instructions(copy)))
    if (is_row_length(instruction)) {
      auto* length = cast<Instruction>(
          builder(instruction.getNextNode()).CreateAnd(&instruction, -std::uint64_t{abi::sub_group_size}));
      instruction.replaceUsesWithIf(length, [&](const Use& use) { return use.getUser() != length; });
    }
  for (const StringRef wait : {StringRef(builtin::sub_group_barrier), StringRef(lane_step)})
    replace_calls(copy, wait, [](builder& build, CallInst&) {
      call_by_name(build, wide::lanes_meet, build.getVoidTy())->getCalledFunction()->setConvergent();
      return nullptr;
    });
}

void prefer_for_whole_rows(Function& entry, Function& rows_entry, const container::kernel& kernel) {
  rows_entry.setLinkage(GlobalValue::InternalLinkage);
  rows_entry.addFnAttr(Attribute::NoInline);
  BasicBlock& first = entry.front();
  for (Instruction& instruction : make_early_inc_range(first))
    if (isa<AllocaInst>(instruction)) instruction.moveBefore(first, first.begin());
  BasicBlock* otherwise = first.splitBasicBlock(first.getFirstNonPHIOrDbgOrAlloca());
  first.getTerminator()->eraseFromParent();
  builder build(&first);
  Value* suits = wide::level_has_vectors(build);
  if (kernel.required_group_size[0] == 0)
    suits = build.CreateAnd(suits, build.CreateIsNull(build.CreateAnd(group_size(build, entry.getArg(1), 0),
                                                                      abi::sub_group_size - 1)));
  auto* whole = BasicBlock::Create(entry.getContext(), "", &entry);
  build.CreateCondBr(suits, whole, otherwise);
  build.SetInsertPoint(whole);
  build.CreateCall(&rows_entry, {entry.getArg(0), entry.getArg(1)});
  build.CreateRetVoid();
}

} // namespace sheaf::compiler::cpu
