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

} // namespace

bool has_known_targets(const Value& pointer) { return reachable_functions(&pointer).is_complete; }

bool make_calls_direct(Module& module) {
  SmallVector<std::pair<WeakVH, SmallVector<Function*>>> calls;
  for (Instruction* instruction : all_instructions(module))
    if (auto* call = dyn_cast<CallInst>(instruction); call && call->isIndirectCall())
      if (reachable_functions found(call->getCalledOperand()); found.is_complete && !found.functions.empty())
        calls.emplace_back(call, std::move(found.functions));

  for (const auto& [handle, functions] : calls) {
    auto& call = cast<CallInst>(*handle);
    for (Function* function : functions)
      if (function->getFunctionType() == call.getFunctionType()) promoteCallWithIfThenElse(call, function);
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

} // namespace sheaf::compiler
