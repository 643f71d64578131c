#include "compiler/group_variables.hpp"

#include "compiler/builtins.hpp"
#include "compiler/item_scopes.hpp"
#include "compiler/optimisations.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Demangle/Demangle.h>

namespace sheaf::compiler {

using namespace llvm;

namespace {

constexpr StringLiteral group_variable_mark = "sheaf.group_variable";
constexpr StringLiteral pin_function = "__sheaf_pin";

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

// A private_memory in other storage than a variable of its own type would be taken for the group's. A mark
// without a partner keeps the kernel from having real groups.
void mark_hidden_private_memory(Module& module) {
  const auto is_member = [](const Function* function) {
    return function && function->getName().starts_with("_ZN4sycl14private_memoryI");
  };
  for (Instruction* instruction : all_instructions(module)) {
    auto* call = dyn_cast<CallInst>(instruction);
    if (!call || !is_member(call->getCalledFunction()) || is_member(call->getFunction()) ||
        !StringRef(demangle(callee_name(*call))).contains("::private_memory("))
      continue;
    const auto* variable = dyn_cast<AllocaInst>(call->getArgOperand(0));
    if (variable && is_private_memory(variable->getAllocatedType())) continue;
    builder build(call);
    call_by_name(build, builtin::end_items, build.getVoidTy());
  }
}

// Returns whether it changed anything.
bool release(Function& function, ArrayRef<CallInst*> pins, bool gives_up) {
  const std::optional<item_scopes> scopes = gives_up ? std::nullopt : item_scopes::find(function);
  if (!scopes) erase_item_marks(function);
  bool released = false;
  for (CallInst* pin : pins) {
    const auto* variable = dyn_cast<AllocaInst>(pin->getArgOperand(0));
    if (scopes && variable && scopes->may_change(*variable, pin)) continue;
    pin->eraseFromParent();
    released = true;
  }
  return released;
}

bool calls_through_pointer(Function& function) {
  return any_of(instructions(function), [](const Instruction& instruction) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    return call && call->isIndirectCall();
  });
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

SmallVector<Function*> group_scope_functions(Module& module) {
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
  return {found.begin(), found.end()};
}

bool is_group_variable(const Instruction& instruction) {
  return instruction.hasMetadata(group_variable_mark);
}

void mark_group_variables(Module& module) {
  if (module.getFunction(builtin::end_items)) mark_hidden_private_memory(module);
  if (!is_enabled(optimisation::real_groups))
    for (Function& function : module) erase_item_marks(function);
  for (Function* function : group_scope_functions(module))
    for (Instruction& instruction : instructions(*function)) {
      auto* variable = dyn_cast<AllocaInst>(&instruction);
      if (!variable || holds_private_memory(variable->getAllocatedType())) continue;
      variable->setMetadata(group_variable_mark, MDNode::get(module.getContext(), {}));
      if (!variable->isStaticAlloca() || !is_enabled(optimisation::real_groups)) continue;
      builder build(&*function->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
      if (!variable->comesBefore(&*build.GetInsertPoint())) build.SetInsertPoint(variable->getNextNode());
      call_by_name(build, pin_function, build.getVoidTy(), variable)->setOnlyAccessesInaccessibleMemory();
    }
}

bool release_group_variables(Module& module) {
  bool released = false;
  for (Function& function : module)
    if (const SmallVector<CallInst*> pins = calls_to(function, pin_function); !pins.empty())
      // A pin may hide where such a call leads, and the kernel must compile all the same.
      released |= release(function, pins, false) ||
                  (calls_through_pointer(function) && release(function, pins, true));
  return released;
}

void unpin_group_variables(Module& module) { erase_calls(module, pin_function); }

void place_group_variables(Function& root) {
  SmallVector<AllocaInst*> variables;
  for (Instruction& instruction : root.getEntryBlock())
    if (auto* variable = dyn_cast<AllocaInst>(&instruction);
        variable && variable->isStaticAlloca() && is_group_variable(*variable))
      variables.push_back(variable);
  if (variables.empty() || none_of(instructions(root), may_depend_on_space)) return;

  for (AllocaInst* variable : variables)
    if (may_show_its_space(*variable)) move_to_local_memory(*variable);
}

bool is_private_memory(const Type* type) {
  const auto* record = dyn_cast<StructType>(type);
  return record && record->hasName() && record->getName().starts_with("class.sycl::private_memory");
}

bool holds_private_memory(const Type* type) {
  return is_private_memory(type) || any_of(type->subtypes(), holds_private_memory);
}

void erase_lifetime_marks(AllocaInst& variable) {
  for (User* user : make_early_inc_range(variable.users()))
    if (auto* marker = dyn_cast<LifetimeIntrinsic>(user)) marker->eraseFromParent();
}

CallInst* add_local_variable(Function& kernel, std::uint64_t size, Align alignment) {
  builder build(&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  CallInst* memory = call_by_name(build, builtin::static_local_memory, build.getPtrTy(),
                                  {build.getInt64(size), build.getInt64(alignment.value())});
  describe_effects(*memory->getCalledFunction());
  return memory;
}

void move_to_local_memory(AllocaInst& variable) {
  erase_lifetime_marks(variable);
  const std::uint64_t size =
      variable.getAllocationSize(variable.getDataLayout()).value_or(TypeSize::getFixed(0));
  replace_instruction(variable, add_local_variable(*variable.getFunction(), size, variable.getAlign()));
}

} // namespace sheaf::compiler
