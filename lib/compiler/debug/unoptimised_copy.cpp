#include "compiler/builtins.hpp"
#include "compiler/copy.hpp"
#include "compiler/debug/steps.hpp"
#include "compiler/device_library.hpp"
#include "compiler/group_statics.hpp"
#include "compiler/host_flags.hpp"
#include "compiler/indirect_calls.hpp"
#include "compiler/throw_helpers.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace sheaf::compiler::debug {

using namespace llvm;

namespace {

void fit_attributes(Function& function) {
  // These two tools would have to be told of each switch between items.
  if (function.hasFnAttribute(Attribute::SanitizeThread) ||
      function.hasFnAttribute(Attribute::SanitizeMemory))
    function.addFnAttr(Attribute::DisableSanitizerInstrumentation);
  for (const auto unfit :
       {Attribute::SanitizeThread, Attribute::SanitizeMemory, Attribute::SafeStack, Attribute::StrictFP})
    function.removeFnAttr(unfit);
  function.removeFnAttr("split-stack");
  function.addFnAttr("probe-stack", "inline-asm");
  function.setDoesNotThrow();
  // Other items touch what a restrict pointer points to, during a barrier.
  for (Argument& parameter : function.args()) parameter.removeAttr(Attribute::NoAlias);
}

// On a device a function's pointer is a number, and a vtable has no type information.
void remove_checks_of_callees(Function& function) {
  SmallPtrSet<const Value*, 16> callees;
  for (const Instruction& instruction : instructions(function))
    if (const auto* call = dyn_cast<CallInst>(&instruction)) callees.insert(call->getCalledOperand());
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    const StringRef callee = callee_name(instruction);
    if (callee.starts_with("__ubsan_handle_dynamic_type_cache_miss") || callee.starts_with("__llvm_profile_"))
      instruction.eraseFromParent();
    else if (auto* load = dyn_cast<LoadInst>(&instruction);
             load && load->hasMetadata(LLVMContext::MD_nosanitize) &&
             callees.contains(getUnderlyingObject(load->getPointerOperand())))
      replace_instruction(*load, Constant::getNullValue(load->getType()));
  }
}

// The check has shown that no result depends on it, and it may be meant for another processor.
void remove_assembly(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function)))
    if (auto* call = dyn_cast<CallInst>(&instruction);
        call && call->isInlineAsm() &&
        !StringRef(cast<InlineAsm>(call->getCalledOperand())->getAsmString()).trim().empty())
      replace_instruction(*call, call->use_empty() ? nullptr : Constant::getNullValue(call->getType()));
}

// A subprogram describes one function only, and the host may keep the original.
void own_metadata(Module& module, Module& host) {
  constexpr unsigned scope_operand = 1;
  NamedMDNode* units = module.getNamedMetadata("llvm.dbg.cu");
  const NamedMDNode* host_units = host.getNamedMetadata("llvm.dbg.cu");
  if (!units || !host_units) return;
  ValueToValueMapTy copies;
  for (const MDNode* unit : units->operands()) copies.MD()[unit].reset(host_units->getOperand(0));
  for (Function& function : module)
    if (!function.isDeclaration()) RemapFunction(function, copies, RF_IgnoreMissingLocals);
  // gdb reads no members of a class, such as a kernel's closure, within a function that has no code.
  SmallPtrSet<const DISubprogram*, 32> with_code;
  for (const Function& function : module) with_code.insert(function.getSubprogram());
  for (const auto& [original, copy] : copies.MD()) {
    auto* type = dyn_cast_or_null<DICompositeType>(copy.get());
    const auto* scope =
        type && type->isDistinct() ? dyn_cast_or_null<DILocalScope>(type->getScope()) : nullptr;
    if (scope && !with_code.contains(scope->getSubprogram()))
      type->replaceOperandWith(scope_operand, nullptr);
  }
  units->clearOperands();
  units->addOperand(host_units->getOperand(0));
}

// The optimiser resolves virtual calls on a kernel's own objects, so those functions need no mark. Here they
// stay virtual.
source_scan with_all_virtual_functions(source_scan scan, const Module& module) {
  for (const GlobalVariable& variable : module.globals())
    if (variable.hasInitializer() &&
        (variable.getName().starts_with("_ZTV") || variable.getName().starts_with("_ZTC")))
      for (const Value* table : variable.getInitializer()->operand_values())
        for (const Value* entry : cast<Constant>(table)->operand_values())
          if (Function* original = scan.module->getFunction(entry->getName()))
            scan.callables.insert(original);
  return scan;
}

} // namespace

Expected<std::unique_ptr<Module>> copy_unoptimised(const source_scan& scan, ArrayRef<Function*> roots,
                                                   Module& host) {
  const auto wants_definition = [&](const GlobalObject& object) {
    // The private variables are those in which UndefinedBehaviorSanitizer notes what it has reported.
    if (const auto* variable = dyn_cast<GlobalVariable>(&object))
      return (variable->isConstant() || variable->hasPrivateLinkage()) &&
             !scan.device_globals.contains(variable) && !variable->getName().starts_with("__profd_");
    const StringRef name = object.getName();
    return !is_builtin(name) && !name.starts_with("__sheaf_hook_") && !is_throw_helper(name);
  };
  const auto prepare = [](const Function& /*original*/, Function& copy) {
    remove_host_branches(copy);
    remove_checks_of_callees(copy);
    remove_assembly(copy);
    fit_attributes(copy);
  };
  SmallVector<Function*> copied(roots);
  copy_if(scan.callables, std::back_inserter(copied),
          [](const Function* each) { return !each->isDeclaration(); });
  std::unique_ptr<Module> module = copy_reached(*scan.module, copied, {wants_definition, prepare, true});

  // No copy of a variable is thread-local.
  replace_calls(*module, "llvm.threadlocal.address.p0",
                [](builder&, CallInst& call) { return call.getArgOperand(0); });
  own_metadata(*module, host);
  make_group_statics_global(*module);
  use_default_environment(*module);
  assert_instead_of_throwing(*module);
  if (Error error = link_device_library(*module, host_device_library())) return error;
  number_functions(*module, with_all_virtual_functions(scan, *module));
  return module;
}

} // namespace sheaf::compiler::debug
