#include "compiler/builtins.hpp"
#include "compiler/debug/steps.hpp"

#include <llvm/Analysis/TargetLibraryInfo.h>

namespace sheaf::compiler::debug {

using namespace llvm;

namespace {

bool is_of_a_sanitizer(StringRef name) {
  return name.starts_with("__ubsan_") || name.starts_with("__asan_") || name.starts_with("__sanitizer_");
}

// The ordinary form has passed the checks, so no result depends on any other declaration. These definitions
// keep the program from needing them when it is linked.
void define_as_trap(Function& function) {
  function.setLinkage(GlobalValue::InternalLinkage);
  function.setAttributes(function.getAttributes().removeFnAttributes(function.getContext()));
  builder build(BasicBlock::Create(function.getContext(), "", &function));
  call_by_name(build, "llvm.trap", build.getVoidTy());
  build.CreateUnreachable();
}

void define_as_zeros(GlobalVariable& variable) {
  Type* type = variable.getValueType()->isSized() ? variable.getValueType() : variable.getType();
  auto* zeros = new GlobalVariable(*variable.getParent(), type, false, GlobalValue::PrivateLinkage,
                                   Constant::getNullValue(type));
  zeros->setAlignment(variable.getAlign());
  variable.replaceAllUsesWith(zeros);
  variable.eraseFromParent();
}

LoadInst* load_unwatched(builder& build, Value* address) {
  LoadInst* load = build.CreateLoad(build.getPtrTy(), address);
  load->setMetadata(LLVMContext::MD_nosanitize, MDNode::get(build.getContext(), {}));
  return load;
}

// Only calls and loads use these symbols.
void read_from_environment(GlobalValue& symbol, GlobalVariable& bound, std::size_t index) {
  symbol.removeDeadConstantUsers();
  for (Use& use : make_early_inc_range(symbol.uses())) {
    builder build(cast<Instruction>(use.getUser()));
    Value* addresses = load_unwatched(build, build.CreateThreadLocalAddress(&bound));
    use.set(load_unwatched(build, build.CreateConstInBoundsGEP1_64(build.getPtrTy(), addresses, index)));
  }
  symbol.eraseFromParent();
}

Function* define_bind(GlobalVariable& bound) {
  builder build(bound.getContext());
  Function* bind = Function::Create(FunctionType::get(build.getVoidTy(), build.getPtrTy(), false),
                                    GlobalValue::InternalLinkage, "sheaf.bind", bound.getParent());
  build.SetInsertPoint(BasicBlock::Create(bound.getContext(), "", bind));
  build.CreateStore(bind->getArg(0), build.CreateThreadLocalAddress(&bound));
  build.CreateRetVoid();
  return bind;
}

} // namespace

environment close_over_environment(Module& module, const container::part& part) {
  // One program may be linked for each context, each with its own device_globals, so this is set at each
  // entry.
  auto* pointer = PointerType::getUnqual(module.getContext());
  auto* bound = new GlobalVariable(module, pointer, false, GlobalValue::InternalLinkage,
                                   ConstantPointerNull::get(pointer), "sheaf.environment", nullptr,
                                   GlobalValue::GeneralDynamicTLSModel);
  environment needs;
  const TargetLibraryInfoImpl libraries{Triple(module.getTargetTriple())};
  for (Function* function : to_vector(make_pointer_range(module))) {
    if (!function->isDeclaration() || function->isIntrinsic() || function->use_empty()) continue;
    const StringRef name = function->getName();
    LibFunc known{};
    if (name.starts_with(abi::debug_service_prefix) || name.starts_with("__sheaf_cpu_") ||
        is_contained(part.imports, name)) {
      needs.functions.push_back(name.str());
      read_from_environment(*function, *bound, needs.functions.size() - 1);
    } else if (!is_libm_function(name) && !is_of_a_sanitizer(name) && !libraries.getLibFunc(name, known)) {
      define_as_trap(*function);
    }
  }
  for (const container::device_global& global : part.device_globals)
    if (GlobalVariable* variable = module.getNamedGlobal(global.symbol)) {
      read_from_environment(*variable, *bound, needs.functions.size() + needs.variables.size());
      needs.variables.push_back(global.symbol);
    }
  for (GlobalVariable* variable : to_vector(make_pointer_range(module.globals())))
    if (variable->isDeclaration() && !is_of_a_sanitizer(variable->getName())) define_as_zeros(*variable);
  needs.bind = define_bind(*bound);
  return needs;
}

} // namespace sheaf::compiler::debug
