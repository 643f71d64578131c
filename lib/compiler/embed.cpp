#include "compiler/embed.hpp"

#include "compiler/describe.hpp"

#include "container/writer.hpp"

#include <sheaf/registration.hpp>

#include <llvm/Demangle/Demangle.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace sheaf::compiler {

using namespace llvm;

namespace {

// Users' constructors have priorities from 101 on.
constexpr int registration_priority = 1;

GlobalVariable* private_constant(Module& module, Constant* value, const Twine& name) {
  return new GlobalVariable(module, value->getType(), true, GlobalValue::PrivateLinkage, value, name);
}

// The linker keeps one in each OS module, and no other module sees it.
GlobalVariable* module_wide_variable(Module& module, Constant* value, const Twine& name) {
  auto* variable =
      new GlobalVariable(module, value->getType(), false, GlobalValue::LinkOnceODRLinkage, value, name);
  variable->setVisibility(GlobalValue::HiddenVisibility);
  variable->setComdat(module.getOrInsertComdat(variable->getName()));
  return variable;
}

Constant* null_pointer(const Module& module) {
  return ConstantPointerNull::get(PointerType::get(module.getContext(), 0));
}

GlobalVariable* anchor_of(Module& module) {
  constexpr StringLiteral name = "__sheaf_module_anchor";
  GlobalVariable* anchor = module.getNamedGlobal(name);
  return anchor ? anchor : module_wide_variable(module, null_pointer(module), name);
}

GlobalVariable* slot_of(Module& module, const Function& named, std::uint64_t unit_id) {
  const std::string name = module_wide_name(named, unit_id);
  const std::string symbol = "__sheaf_slot." + name;
  if (GlobalVariable* slot = module.getNamedGlobal(symbol)) return slot;
  Constant* text =
      private_constant(module, ConstantDataArray::getString(module.getContext(), name), "sheaf.name");
  Constant* value = ConstantStruct::getAnon({text, anchor_of(module), null_pointer(module)});
  if (!named.hasLocalLinkage()) return module_wide_variable(module, value, symbol);
  return new GlobalVariable(module, value->getType(), false, GlobalValue::InternalLinkage, value, symbol);
}

// Another file may instantiate the function explicitly, to export it, and the linker keeps the strictest
// visibility of a name. Protected visibility still exports, but linkers refuse to take such an address. So a
// template whose address is taken is hidden under a name of its own.
void bind_locally(Function& function) {
  if (!function.hasAddressTaken()) return function.setVisibility(GlobalValue::ProtectedVisibility);
  function.setVisibility(GlobalValue::HiddenVisibility);
  ItaniumPartialDemangler name;
  const std::string mangled = function.getName().str();
  if (name.partialDemangle(mangled.c_str())) return;
  const std::unique_ptr<char, decltype(&std::free)> qualified(name.getFunctionName(nullptr, nullptr),
                                                              &std::free);
  if (!qualified || !StringRef(qualified.get()).contains('<')) return;
  function.setName(mangled + ".module");
  function.setComdat(function.getParent()->getOrInsertComdat(function.getName()));
}

// The dynamic linker merges inline functions of the same name across modules, which would lead one
// library to another's slot. So every inline function that leads to a slot binds within its module.
void bind_callers_locally(SmallVector<Value*> pending) {
  SmallPtrSet<const Value*, 32> seen;
  while (!pending.empty())
    for (User* user : pending.pop_back_val()->users()) {
      Value* holder =
          isa<Instruction>(user) ? cast<Instruction>(user)->getFunction() : static_cast<Value*>(user);
      const auto* global = dyn_cast<GlobalValue>(holder);
      if ((global && !global->isDiscardableIfUnused()) || !seen.insert(holder).second) continue;
      pending.push_back(holder);
      if (auto* function = dyn_cast<Function>(holder);
          function && function->hasLinkOnceLinkage() && function->hasDefaultVisibility())
        bind_locally(*function);
    }
}

void fill_slots(Module& module, std::uint64_t unit_id) {
  SmallVector<Value*> slots;
  for (const auto& [marker, argument] : {std::pair{kernel_marker, 1U}, std::pair{kernel_name_marker, 0U}})
    replace_calls(module, marker, [&, index = argument](builder&, CallInst& call) {
      const auto& named = *cast<Function>(call.getArgOperand(index)->stripPointerCasts());
      return slots.emplace_back(slot_of(module, named, unit_id));
    });
  bind_callers_locally(std::move(slots));
}

Function* caller_of(Module& module, StringRef runtime_function, Constant* descriptor) {
  LLVMContext& context = module.getContext();
  Function* function = Function::Create(FunctionType::get(Type::getVoidTy(context), false),
                                        GlobalValue::InternalLinkage, runtime_function + ".unit", module);
  function->setDoesNotThrow();
  builder build(BasicBlock::Create(context, "", function));
  call_by_name(build, runtime_function, build.getVoidTy(), descriptor);
  build.CreateRetVoid();
  return function;
}

} // namespace

void embed(Module& host, const built_unit& built, std::optional<int> compression_level) {
  fill_slots(host, built.unit.id);
  if (built.unit.parts.empty()) return;

  LLVMContext& context = host.getContext();
  const std::string bytes = container::write_unit(built.unit, compression_level);
  GlobalVariable* container =
      private_constant(host, ConstantDataArray::getString(context, bytes, false), "sheaf.container");
  container->setSection(abi::image_section);
  container->setAlignment(Align(16));
  // AddressSanitizer would pad it, and sheaf-inspect reads the section as containers end to end.
  GlobalValue::SanitizerMetadata unsanitized;
  unsanitized.NoAddress = unsanitized.NoHWAddress = true;
  container->setSanitizerMetadata(unsanitized);

  const SmallVector<Constant*> symbols(built.host_symbols.begin(), built.host_symbols.end());
  auto* table_type = ArrayType::get(PointerType::get(context, 0), symbols.size());
  const auto number = [&](std::uint64_t value) { return ConstantInt::get(Type::getInt64Ty(context), value); };
  GlobalVariable* descriptor =
      private_constant(host,
                       ConstantStruct::getAnon(
                           {anchor_of(host), container, number(bytes.size()),
                            private_constant(host, ConstantArray::get(table_type, symbols), "sheaf.symbols"),
                            number(symbols.size())}),
                       "sheaf.unit");
  appendToGlobalCtors(host, caller_of(host, "__sheaf_register", descriptor), registration_priority);
  appendToGlobalDtors(host, caller_of(host, "__sheaf_unregister", descriptor), registration_priority);
}

} // namespace sheaf::compiler
