#include "compiler/group_statics.hpp"

#include "compiler/builtins.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/ReplaceConstant.h>

namespace sheaf::compiler {

using namespace llvm;

namespace {

bool is_group_static_type(const Type* type) {
  while (type->isArrayTy()) type = type->getArrayElementType();
  const auto* record = dyn_cast<StructType>(type);
  return record && record->hasName() &&
         record->getName().starts_with("class.sycl::ext::oneapi::experimental::work_group_static");
}

// Marks a global that was a variable at block scope, which no other file can name.
constexpr StringLiteral block_scope_mark = "sheaf.block_scope";

void move_to_local_memory(GlobalVariable& variable, Function& user, ArrayRef<Use*> uses) {
  const DataLayout& layout = user.getDataLayout();
  builder build(&*user.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  build.SetCurrentDebugLocation(cast<Instruction>(uses.front()->getUser())->getDebugLoc());
  CallInst* memory = call_by_name(build, builtin::static_local_memory, variable.getType(),
                                  {build.getInt64(layout.getTypeAllocSize(variable.getValueType())),
                                   build.getInt64(layout.getPreferredAlign(&variable).value())});
  describe_effects(*memory->getCalledFunction());
  for (Use* use : uses) use->set(memory);
}

} // namespace

bool is_group_static(const GlobalVariable& variable) { return is_group_static_type(variable.getValueType()); }

void make_group_statics_global(Module& module) {
  SmallVector<AllocaInst*> variables;
  for (Instruction* instruction : all_instructions(module))
    if (auto* variable = dyn_cast<AllocaInst>(instruction);
        variable && is_group_static_type(variable->getAllocatedType()))
      variables.push_back(variable);
  for (AllocaInst* variable : variables) {
    for (User* user : make_early_inc_range(variable->users()))
      if (auto* marker = dyn_cast<LifetimeIntrinsic>(user)) marker->eraseFromParent();
    auto* global = new GlobalVariable(module, variable->getAllocatedType(), false,
                                      GlobalValue::ExternalLinkage, nullptr, "work_group_static");
    global->setAlignment(variable->getAlign());
    global->setMetadata(block_scope_mark, MDNode::get(module.getContext(), {}));
    replace_instruction(*variable, global);
  }
}

void place_group_statics(Module& module, ArrayRef<Function*> kernels) {
  for (GlobalVariable& variable : make_filter_range(module.globals(), is_group_static)) {
    convertUsersOfConstantsToInstructions({&variable});
    MapVector<Function*, SmallVector<Use*>> uses;
    for (Use& use : variable.uses())
      if (auto* user = dyn_cast<Instruction>(use.getUser())) uses[user->getFunction()].push_back(&use);

    // A function that is not inlined gets memory of its own, which must be the only copy in any kernel.
    const auto is_only_user = [&](Function* callee) {
      return variable.hasMetadata(block_scope_mark) && all_of(make_first_range(uses), [&](Function* other) {
               return other == callee ||
                      (is_contained(kernels, other) && !is_contained(reached_functions(*other), callee));
             });
    };
    for (const auto& [user, own_uses] : uses)
      if (is_contained(kernels, user) || is_only_user(user)) move_to_local_memory(variable, *user, own_uses);
  }
}

} // namespace sheaf::compiler
