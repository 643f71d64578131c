#include "compiler/call_tables.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/CallPromotionUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace sheaf::compiler {

using namespace llvm;

namespace {

// The functions that a pointer may be, or lead to through constants and private variables. It errs towards
// too many: every function of a table counts, whatever the index.
class reachable_functions {
public:
  explicit reachable_functions(const Value* pointer) {
    follow(pointer);
    std::size_t visited = 0;
    while (visited < sources_.size()) visit(*sources_[visited++]); // a visit may add sources
  }

  SmallVector<Function*> functions;
  bool is_complete = true; // false if the pointer may also come from somewhere that cannot be seen

private:
  void follow(const Value* pointer) {
    SmallVector<const Value*> objects;
    getUnderlyingObjects(pointer, objects, nullptr, 0);
    sources_.insert(objects.begin(), objects.end());
  }

  void visit(const Value& source) {
    if (const auto* function = dyn_cast<Function>(&source))
      functions.push_back(const_cast<Function*>(function));
    else if (const auto* variable = dyn_cast<GlobalVariable>(&source); variable && variable->isDeclaration())
      is_complete = false;
    else if (const auto* constant = dyn_cast<Constant>(&source)) // a variable's operand is its value
      sources_.insert(constant->value_op_begin(), constant->value_op_end());
    else if (const auto* load = dyn_cast<LoadInst>(&source))
      follow(load->getPointerOperand());
    else if (isa<AllocaInst>(source))
      follow_writes(source);
    else
      is_complete = false;
  }

  void follow_writes(const Value& variable) {
    SmallSetVector<const Value*, 8> addresses;
    addresses.insert(&variable);
    for (std::size_t next = 0; next < addresses.size(); ++next)
      for (const Use& use : addresses[next]->uses()) {
        const auto* user = cast<Instruction>(use.getUser());
        if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(user))
          addresses.insert(user);
        else if (const auto* copy = dyn_cast<MemTransferInst>(user))
          follow(copy->getRawSource());
        else if (isa<StoreInst>(user) && use.getOperandNo() == StoreInst::getPointerOperandIndex())
          follow_stored(*user->getOperand(0));
        else if (!isa<LoadInst, MemSetInst, ICmpInst>(user) && !user->isLifetimeStartOrEnd())
          is_complete = false;
      }
  }

  void follow_stored(const Value& value) {
    const Type* type = value.getType();
    if (type->isPointerTy())
      follow(&value);
    else if (type->isIntegerTy() ? type->getIntegerBitWidth() >= 64 : !type->isFloatingPointTy())
      sources_.insert(&value);
  }

  SmallSetVector<const Value*, 16> sources_;
};

// The pointers whose targets must keep their addresses because of this instruction.
SmallVector<const Value*, 2> exposed_pointers(const Instruction& instruction) {
  const auto is_private = [](const Value* address) {
    return isa<AllocaInst>(getUnderlyingObject(address, 0));
  };
  if (const auto* copy = dyn_cast<MemTransferInst>(&instruction); copy && !is_private(copy->getRawDest()))
    return {copy->getRawSource()};
  if (!isa<StoreInst, ICmpInst, PtrToIntInst>(instruction)) return {};
  const Value* first = instruction.getOperand(0);
  if (!first->getType()->isPointerTy()) return {};
  if (isa<PtrToIntInst>(instruction)) return {first};
  const Value* second = instruction.getOperand(1);
  if (isa<StoreInst>(instruction))
    return is_private(second) ? SmallVector<const Value*, 2>() : SmallVector<const Value*, 2>{first};
  if (reachable_functions(first).is_complete && reachable_functions(second).is_complete) return {};
  return {first, second};
}

} // namespace

bool call_tables::make_calls_direct() {
  SmallVector<std::pair<WeakVH, SmallVector<Function*>>> calls;
  for (Instruction* instruction : all_instructions(module_))
    if (auto* call = dyn_cast<CallInst>(instruction); call && call->isIndirectCall())
      if (reachable_functions found(call->getCalledOperand()); found.is_complete && !found.functions.empty())
        calls.emplace_back(call, std::move(found.functions));

  for (const auto& [handle, functions] : calls) {
    auto& call = cast<CallInst>(*handle);
    for (Function* function : functions) {
      targets_.insert(function->getName());
      if (function->getFunctionType() == call.getFunctionType()) promoteCallWithIfThenElse(call, function);
    }
  }
  // What remains of the call is that of a null pointer.
  for (const auto& [handle, functions] : calls)
    if (auto* call = cast_or_null<CallInst>(handle)) {
      builder build(call);
      call_by_name(build, "llvm.trap", build.getVoidTy());
      changeToUnreachable(call);
    }
  return !calls.empty();
}

bool call_tables::number_targets() {
  if (targets_.empty()) return false;
  for (const Instruction* instruction : all_instructions(module_))
    for (const Value* pointer : exposed_pointers(*instruction))
      for (const Function* function : reachable_functions(pointer).functions)
        targets_.erase(function->getName());

  std::uint64_t number = 0;
  for (Function& function : module_) {
    if (!targets_.contains(function.getName())) continue;
    Constant* token = ConstantInt::get(Type::getInt64Ty(module_.getContext()), ++number);
    function.replaceUsesWithIf(ConstantExpr::getIntToPtr(token, function.getType()), [](const Use& use) {
      const auto* call = dyn_cast<CallInst>(use.getUser());
      return !call || !call->isCallee(&use);
    });
  }
  return number != 0;
}

} // namespace sheaf::compiler
