#include "compiler/group_variables.hpp"

#include "compiler/builtins.hpp"

#include <llvm/ADT/SetVector.h>

namespace sheaf::compiler {

using namespace llvm;

namespace {

constexpr StringLiteral group_variable_mark = "sheaf.group_variable";

// The mangled names of <sycl/hierarchical.hpp>, <sycl/detail/launch.hpp> and <sycl/h_item.hpp>.
bool is_hierarchical_body(const Function& function) {
  return function.getName().starts_with("_ZNK4sycl6detail17hierarchical_bodyI");
}
bool is_kernel_caller(const Function& function) {
  return function.getName().starts_with("_ZN4sycl6detail11call_kernelI");
}
bool is_work_item_loop(const Function& function) {
  StringRef name = function.getName();
  return name.consume_front("_ZNK4sycl5groupILi") &&
         name.drop_front().starts_with("EE22parallel_for_work_itemI");
}

SmallVector<Function*> direct_callees(Function& caller) {
  SmallVector<Function*> callees;
  for (Instruction& instruction : instructions(caller))
    if (const auto* call = dyn_cast<CallInst>(&instruction); call && call->getCalledFunction())
      callees.push_back(call->getCalledFunction());
  return callees;
}

SmallSetVector<Function*, 8> group_scope_functions(Module& module) {
  SmallSetVector<Function*, 8> found;
  const auto add_callers = [&](Function& callee) {
    for (User* user : callee.users())
      if (auto* call = dyn_cast<CallInst>(user)) found.insert(call->getFunction());
  };
  for (Function& function : module)
    if (is_work_item_loop(function)) add_callers(function);
  for (std::size_t next = 0; next < found.size();) add_callers(*found[next++]); // `found` grows meanwhile

  // A function object need not have a loop over its items.
  for (Function& body : make_filter_range(module, is_hierarchical_body))
    for (Function* callee : direct_callees(body))
      if (is_kernel_caller(*callee))
        for (Function* call_operator : direct_callees(*callee)) found.insert(call_operator);
  return found;
}

bool holds_private_memory(const Type* type) {
  const auto* record = dyn_cast<StructType>(type);
  return (record && record->hasName() && record->getName().starts_with("class.sycl::private_memory")) ||
         any_of(type->subtypes(), holds_private_memory);
}

bool may_depend_on_space(const Instruction& instruction) {
  if (instruction.isAtomic()) return true;
  if (!isa<CallInst>(instruction) || isa<IntrinsicInst>(instruction)) return false;
  const StringRef callee = callee_name(instruction);
  if (is_builtin(callee)) return callee == builtin::space_of || callee == builtin::scoped;
  return !is_libm_function(callee) && !callee.starts_with(builtin::maths_prefix) &&
         !is_contained({builtin::attribute, printf_function, assert_function}, callee);
}

// Whether the address may reach such an instruction, in a function that has one.
bool may_show_its_space(AllocaInst& variable) {
  SmallSetVector<Value*, 16> addresses;
  addresses.insert(&variable);
  for (std::size_t next = 0; next < addresses.size(); ++next)
    for (User* user : addresses[next]->users()) {
      const auto* store = dyn_cast<StoreInst>(user);
      if (may_depend_on_space(*cast<Instruction>(user)) ||
          (store && store->getValueOperand() == addresses[next]))
        return true;
      if (!isa<LoadInst, StoreInst, CmpInst, CallInst>(user)) addresses.insert(user);
    }
  return false;
}

} // namespace

bool is_group_variable(const Instruction& instruction) {
  return instruction.hasMetadata(group_variable_mark);
}

void mark_group_variables(Module& module) {
  for (Function* function : group_scope_functions(module))
    for (Instruction& instruction : instructions(*function))
      if (auto* variable = dyn_cast<AllocaInst>(&instruction);
          variable && !holds_private_memory(variable->getAllocatedType()))
        variable->setMetadata(group_variable_mark, MDNode::get(module.getContext(), {}));
}

void place_group_variables(Function& root) {
  SmallVector<AllocaInst*> variables;
  for (Instruction& instruction : root.getEntryBlock())
    if (auto* variable = dyn_cast<AllocaInst>(&instruction);
        variable && variable->isStaticAlloca() && is_group_variable(*variable))
      variables.push_back(variable);
  if (variables.empty() || none_of(instructions(root), may_depend_on_space)) return;

  for (AllocaInst* variable : variables) {
    if (!may_show_its_space(*variable)) continue;
    for (User* user : make_early_inc_range(variable->users()))
      if (auto* marker = dyn_cast<LifetimeIntrinsic>(user)) marker->eraseFromParent();
    builder build(&*root.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    CallInst* memory = call_by_name(build, builtin::static_local_memory, variable->getType(),
                                    {build.getInt64(*variable->getAllocationSize(root.getDataLayout())),
                                     build.getInt64(variable->getAlign().value())});
    describe_effects(*memory->getCalledFunction());
    replace_instruction(*variable, memory);
  }
}

} // namespace sheaf::compiler
