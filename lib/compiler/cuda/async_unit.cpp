// Asynchronous copies, barriers in two halves, and prefetches.
#include "compiler/builtins.hpp"
#include "compiler/cuda/lower.hpp"
#include "compiler/optimisations.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/CFG.h>

namespace sheaf::compiler::cuda {

using namespace llvm;
using sycl::detail::barrier_step;
using sycl::detail::device_feature;

namespace {

constexpr unsigned first_architecture_with_async_unit = 80;

bool awaits_copies(const Instruction& instruction) {
  const StringRef callee = callee_name(instruction);
  return callee == builtin::await_copies ||
         (callee == builtin::barrier_step &&
          is_contained({barrier_step::arrive_after_copies, barrier_step::arrive_after_copies_no_inc},
                       enum_argument<barrier_step>(cast<CallInst>(instruction), 0)));
}

// A program may touch neither side of a copy until it has waited for it, so it cannot tell when the bytes
// move. Every wait awaits all of the item's copies before its barrier, and so does the function's end. A copy
// that leads to no wait stays a plain one, since its author counts on some other barrier.
bool allow_async_copies(Function& function) {
  SmallVector<const Instruction*> waits;
  for (const Instruction& instruction : instructions(function))
    if (awaits_copies(instruction)) waits.push_back(&instruction);
  const auto leads_to_wait = [&](const CallInst& test) {
    return test.getFunction() == &function &&
           any_of(waits, [&](const Instruction* wait) { return isPotentiallyReachable(&test, wait); });
  };
  const bool has_copies = !waits.empty() && answer_tests(*function.getParent(), device_feature::async_copies,
                                                         true, leads_to_wait);
  for (BasicBlock& block : function)
    if (has_copies && isa<ReturnInst>(block.getTerminator())) {
      builder build(block.getTerminator());
      call_by_name(build, builtin::await_copies, build.getVoidTy());
    }
  return has_copies;
}

Value* in_space(builder& build, Value* pointer, address_space space) {
  return build.CreateAddrSpaceCast(pointer, build.getPtrTy(space));
}

Value* lower_barrier_step(builder& build, CallInst& call) {
  Value* state = in_space(build, call.getArgOperand(1), shared_space);
  Value* operand = call.getArgOperand(2);
  const auto step = [&](const char* text, StringRef result, Value* argument = nullptr) -> Value* {
    SmallVector<Value*> arguments{state};
    std::string constraints = (result + shared_constraint(build)).str();
    if (argument) {
      arguments.push_back(argument);
      constraints += argument->getType()->isIntegerTy(32) ? ",r" : ",l";
    }
    Value* made = inline_ptx(build, text, constraints, result.empty() ? build.getVoidTy() : call.getType(),
                             arguments, ptx_effects::ordered(MemoryEffects::unknown()));
    return result.empty() ? build.getInt64(0) : made;
  };
  const auto count = [&] { return build.CreateTrunc(operand, build.getInt32Ty()); };
  switch (enum_argument<barrier_step>(call, 0)) {
    using enum barrier_step;
  case initialize: return step("mbarrier.init.shared.b64 [$0], $1;", "", count());
  case invalidate: return step("mbarrier.inval.shared.b64 [$0];", "");
  case arrive: return step("mbarrier.arrive.shared.b64 $0, [$1];", "=l,");
  case drop: return step("mbarrier.arrive_drop.shared.b64 $0, [$1];", "=l,");
  case arrive_no_complete: return step("mbarrier.arrive.noComplete.shared.b64 $0, [$1], $2;", "=l,", count());
  case drop_no_complete:
    return step("mbarrier.arrive_drop.noComplete.shared.b64 $0, [$1], $2;", "=l,", count());
  case arrive_after_copies: return step("cp.async.mbarrier.arrive.shared.b64 [$0];", "");
  case arrive_after_copies_no_inc: return step("cp.async.mbarrier.arrive.noinc.shared.b64 [$0];", "");
  default:
    return step("{ .reg .pred done; mbarrier.test_wait.shared.b64 done, [$1], $2; selp.u64 $0, 1, 0, done; }",
                "=l,", operand);
  }
}

} // namespace

bool has_async_unit(const architecture& gpu) { return gpu.number >= first_architecture_with_async_unit; }

void choose_async_copies(Module& module, const container::part& part, const architecture& gpu) {
  if (!module.getFunction(builtin::start_copy) && !module.getFunction(builtin::await_copies)) return;
  // An event might go to another file, whose wait knows nothing of these copies.
  bool has_copies = false;
  if (has_async_unit(gpu) && is_enabled(optimisation::async_copies) && part.imports.empty() &&
      part.exports.empty())
    for (Function& function : module) has_copies |= allow_async_copies(function);
  if (!has_copies) erase_calls(module, builtin::await_copies);
}

void lower_async_unit(Module& module) {
  replace_calls(module, builtin::start_copy, [](builder& build, CallInst& call) {
    // Only copies of 16 bytes can pass by the first cache.
    const auto size = enum_argument<unsigned>(call, 2);
    return inline_ptx(build,
                      Twine("cp.async.") + (size == 16 ? "cg" : "ca") + ".shared.global [$0], [$1], " +
                          utostr(size) + ";",
                      shared_constraint(build) + ",l", build.getVoidTy(),
                      {in_space(build, call.getArgOperand(0), shared_space),
                       in_space(build, call.getArgOperand(1), global_space)},
                      ptx_effects::ordered(MemoryEffects::unknown()));
  });
  replace_calls(module, builtin::await_copies, [](builder& build, CallInst&) {
    return inline_ptx(build, "cp.async.wait_all;", "", build.getVoidTy());
  });
  replace_calls(module, builtin::barrier_step, lower_barrier_step);
  erase_calls(module, builtin::yield);
  replace_calls(module, builtin::prefetch, [](builder& build, CallInst& call) {
    CallInst* request = inline_ptx(
        build, enum_argument<bool>(call, 1) ? "prefetch.L2 [$0];" : "prefetch.L1 [$0];", "l",
        build.getVoidTy(), call.getArgOperand(0), ptx_effects::ordered(MemoryEffects::inaccessibleMemOnly()));
    request->removeFnAttr(Attribute::Convergent);
    return request;
  });
}

} // namespace sheaf::compiler::cuda
