// Lets a kernel that runs as loops over its items call functions that were not inlined.
#include "compiler/builtins.hpp"
#include "compiler/cpu/lower.hpp"
#include "compiler/cpu/wide/lanes.hpp"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>

namespace sheaf::compiler::cpu {

using namespace llvm;

namespace {

constexpr StringLiteral never_pauses = "sheaf-never-pauses";
constexpr StringLiteral may_signal = "sheaf-may-signal";

Function* defined_callee(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  Function* callee = call ? call->getCalledFunction() : nullptr;
  return callee && !callee->isDeclaration() ? callee : nullptr;
}

// The private functions that are not recursive, callees first.
SmallVector<Function*> helpers_of(Module& module) {
  CallGraph calls(module);
  SmallVector<Function*> helpers;
  for (auto component = scc_begin(&calls); !component.isAtEnd(); ++component)
    if (Function* function = component->front()->getFunction();
        function && function->hasLocalLinkage() && !component.hasCycle())
      helpers.push_back(function);
  return helpers;
}

bool asks_for_item(const Instruction& instruction) {
  return is_contained({builtin::local_id, builtin::group_id, work_query, item_query},
                      callee_name(instruction));
}

void append_item_argument(CallInst& call, Function& callee) {
  builder build(&call);
  SmallVector<Value*> arguments(call.args());
  arguments.push_back(call_by_name(build, item_query, build.getPtrTy()));
  CallInst* longer = build.CreateCall(&callee, arguments);
  longer->setAttributes(call.getAttributes());
  longer->setCallingConv(call.getCallingConv());
  replace_instruction(call, longer);
}

void add_item_parameter(Function& function) {
  SmallVector<Type*> parameters(function.getFunctionType()->params());
  parameters.push_back(PointerType::getUnqual(function.getContext()));
  Function* longer = Function::Create(FunctionType::get(function.getReturnType(), parameters, false),
                                      function.getLinkage(), "", function.getParent());
  longer->copyAttributesFrom(&function);
  longer->takeName(&function);
  longer->splice(longer->end(), &function);
  for (const auto& [from, to] : zip(function.args(), longer->args())) from.replaceAllUsesWith(&to);
  for (User* user : make_early_inc_range(function.users()))
    append_item_argument(*cast<CallInst>(user), *longer);
  function.eraseFromParent();

  Argument* item = longer->getArg(parameters.size() - 1);
  item->addAttr(Attribute::NoAlias);
  read_positions_from(*longer, [&](builder&) { return item; });
}

} // namespace

void survey_calls(Module& module, const StringSet<>& imports) {
  for (Function* helper : helpers_of(module)) {
    if (helper->isVarArg() || helper->hasAddressTaken()) continue;
    const auto body = instructions(*helper);
    if (none_of(body, [&](const Instruction& each) {
          return is_barrier(each) || may_pause(each, imports) ||
                 callee_name(each) == builtin::static_local_memory;
        }))
      helper->addFnAttr(never_pauses);
    if (any_of(body, [](const Instruction& each) {
          return each.isAtomic() || each.isVolatile() || (defined_callee(each) && !is_silent_call(each));
        }))
      helper->addFnAttr(may_signal);
  }
}

bool may_pause(const Instruction& instruction, const StringSet<>& imports) {
  if (callee_name(instruction) == builtin::part_barrier) return true;
  const Function* callee = defined_callee(instruction);
  return callee ? !callee->hasFnAttribute(never_pauses) : imports.contains(callee_name(instruction));
}

bool is_silent_call(const Instruction& instruction) {
  const Function* callee = defined_callee(instruction);
  return callee ? callee->hasFnAttribute(never_pauses) && !callee->hasFnAttribute(may_signal)
                : callee_name(instruction) == item_query || wide::joins_lanes(instruction);
}

void pass_item_to_calls(Module& module) {
  for (Function* helper : helpers_of(module))
    if (helper->hasFnAttribute(never_pauses) && any_of(instructions(*helper), asks_for_item))
      add_item_parameter(*helper);
}

} // namespace sheaf::compiler::cpu
