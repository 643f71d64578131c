#include "compiler/device_globals.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/ReplaceConstant.h>

namespace sheaf::compiler {

using namespace llvm;

namespace {

GlobalVariable* add_pointer(Module& module, StringRef name) {
  auto* type = PointerType::getUnqual(module.getContext());
  auto* pointer = new GlobalVariable(module, type, false, GlobalValue::ExternalLinkage,
                                     ConstantPointerNull::get(type), name);
  pointer->setExternallyInitialized(true);
  return pointer;
}

} // namespace

Error reach_through_pointer(GlobalVariable& variable, Module& host, built_unit& built) {
  container::part& part = built.unit.parts.back();
  const std::string name = demangle(variable.getName());
  GlobalVariable* original = host.getNamedGlobal(variable.getName());
  if (!original) return failure("the device_global '" + name + "' must also be defined for the host");
  const std::uint32_t symbol = index_of(built.host_symbols, *original);
  const std::string pointer_name = "sheaf_global_" + utohexstr(built.unit.id, true) + "_" +
                                   utostr(built.unit.parts.size()) + "_" + utostr(symbol);
  if (none_of(part.device_globals, [&](const auto& known) { return known.host_symbol == symbol; })) {
    const DataLayout& layout = host.getDataLayout();
    part.device_globals.push_back({pointer_name, symbol,
                                   static_cast<std::uint32_t>(layout.getPreferredAlign(original).value()),
                                   layout.getTypeAllocSize(original->getValueType())});
  }

  GlobalVariable* pointer = add_pointer(*variable.getParent(), pointer_name);
  convertUsersOfConstantsToInstructions({&variable});
  for (Function& function : *variable.getParent()) {
    if (function.isDeclaration()) continue;
    builder build(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    LoadInst* address = build.CreateLoad(variable.getType(), pointer);
    address->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(build.getContext(), {}));
    variable.replaceUsesWithIf(address, [&](const Use& use) {
      const auto* user = dyn_cast<Instruction>(use.getUser());
      return user && user->getFunction() == &function;
    });
  }
  variable.removeDeadConstantUsers();
  if (!variable.use_empty())
    return failure("a constant holds the address of the device_global '" + name + "'; take it in the kernel");
  variable.eraseFromParent();
  return Error::success();
}

void add_unused_pointers(Module& module, const container::part& part) {
  for (const container::device_global& global : part.device_globals)
    if (!module.getNamedGlobal(global.symbol)) add_pointer(module, global.symbol);
}

} // namespace sheaf::compiler
