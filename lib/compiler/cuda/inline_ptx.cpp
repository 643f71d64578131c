#include "compiler/cuda/inline_ptx.hpp"

#include <llvm/IR/InlineAsm.h>

namespace sheaf::compiler::cuda {

using namespace llvm;

CallInst* inline_ptx(builder& build, const Twine& text, const Twine& constraints, Type* result,
                     ArrayRef<Value*> arguments, ptx_effects effects) {
  SmallVector<Type*> parameters;
  for (const Value* argument : arguments) parameters.push_back(argument->getType());
  std::string operands = constraints.str();
  if (effects.is_ordered) operands += operands.empty() ? "~{memory}" : ",~{memory}";
  const bool is_pure = !effects.is_ordered && effects.memory == MemoryEffects::none();
  CallInst* call = build.CreateCall(
      InlineAsm::get(FunctionType::get(result, parameters, false), text.str(), operands, !is_pure),
      arguments);
  call->setDoesNotThrow();
  if (effects.is_ordered) call->setConvergent();
  if (effects.memory) {
    call->setMemoryEffects(*effects.memory);
    call->addFnAttr(Attribute::WillReturn);
    if (effects.is_ordered) call->addFnAttr(Attribute::get(build.getContext(), keeps_no_address));
  }
  return call;
}

} // namespace sheaf::compiler::cuda
