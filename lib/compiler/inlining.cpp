#include "compiler/inlining.hpp"

#include "compiler/builtins.hpp"
#include "compiler/group_variables.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InlineAsm.h>

namespace sheaf::compiler {

using namespace llvm;

namespace {

// Instructions that a function's copies may add up to in one kernel. A call hides constants, private arrays
// and address spaces from the optimiser, so the usual budget is generous.
constexpr std::uint64_t usual_budget = 16384;
constexpr std::uint64_t insistent_budget = 131072;
// Despite `noinline`: locks and lanes that run in step are protected only within one function.
constexpr std::uint64_t synchronising_budget = 2048;

constexpr StringLiteral kept_call = "sheaf-kept";

// Such an operand may be a parameter, which only inlining makes a constant.
bool wants_immediate(const CallInst& call) {
  const auto* assembly = dyn_cast<InlineAsm>(call.getCalledOperand());
  return assembly && any_of(assembly->ParseConstraints(), [](const InlineAsm::ConstraintInfo& operand) {
           return is_contained(operand.Codes, "n") || is_contained(operand.Codes, "i");
         });
}

struct body_summary {
  std::uint64_t size = 0, barriers = 0;
  bool synchronises = false, needs_kernel = false;
};

body_summary summarize_body(const Function& function) {
  body_summary body;
  for (const Instruction& instruction : instructions(function)) {
    ++body.size;
    body.synchronises |= instruction.isAtomic() || instruction.isVolatile();
    body.needs_kernel |= is_group_variable(instruction);
    const auto* call = dyn_cast<CallInst>(&instruction);
    if (!call) continue;
    const StringRef callee = callee_name(*call);
    body.needs_kernel |= call->isIndirectCall() || wants_immediate(*call) ||
                         is_contained({builtin::static_local_memory, builtin::specialization_constant,
                                       builtin::tangle, builtin::yield},
                                      callee);
    body.synchronises |= callee == builtin::fence;
    if (waits_for_other_items(callee)) ++body.barriers;
  }
  body.synchronises |= body.barriers != 0;
  return body;
}

} // namespace

inlining_policy::inlining_policy(Module& module, ArrayRef<Function*> roots, inlining_rules rules)
    : rules_(rules) {
  // Clang also gives `noinline` to whatever the host does not optimise.
  for (const Function& function : module)
    origins_[&function] = {
        0, rules.heeds_noinline && function.hasFnAttribute(Attribute::NoInline) && !function.hasOptNone(),
        function.hasFnAttribute(Attribute::AlwaysInline)};
  count_calls(module, roots);
}

void inlining_policy::count_calls(Module& module, ArrayRef<Function*> roots) {
  DenseMap<const Function*, SmallVector<const Function*>> callees;
  for (const Function& function : module)
    for (const Instruction& instruction : instructions(function))
      if (const auto* call = dyn_cast<CallBase>(&instruction); call && call->getCalledFunction())
        callees[&function].push_back(call->getCalledFunction());
  for (const Function* root : roots) {
    DenseMap<const Function*, std::uint64_t> calls;
    SmallVector<const Function*> pending{root};
    while (!pending.empty())
      for (const Function* callee : callees[pending.pop_back_val()]) {
        const std::uint64_t count = ++calls[callee];
        if (count == 1 && callee != root) pending.push_back(callee);
        origins_[callee].calls = std::max(origins_[callee].calls, count);
      }
  }
}

void inlining_policy::settle(Function& function) const {
  const origin source = origins_.lookup(&function);
  if (!function.hasFnAttribute(Attribute::AlwaysInline) || source.calls < (source.is_noinline ? 1 : 2))
    return;
  const body_summary body = summarize_body(function);
  const bool must_be_inlined = body.needs_kernel || !rules_.keeps_calls;

  std::uint64_t budget = source.is_noinline ? 0 : source.is_always_inline ? insistent_budget : usual_budget;
  if (body.synchronises) budget = std::max(budget, synchronising_budget);
  if (body.barriers != 0 && body.barriers * source.calls <= most_visible_barriers) budget = insistent_budget;
  budget = must_be_inlined ? rules_.size_limit : std::min(budget, rules_.size_limit);
  if (budget != 0 && (source.calls < 2 || body.size * source.calls <= budget)) return;

  function.removeFnAttr(Attribute::AlwaysInline);
  function.addFnAttr(Attribute::NoInline);
  function.addFnAttr(must_be_inlined ? too_large_to_inline : kept_call);
}

bool has_kept_calls(const Module& module) {
  return any_of(module, [](const Function& function) { return function.hasFnAttribute(kept_call); });
}

} // namespace sheaf::compiler
