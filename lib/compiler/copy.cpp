#include "compiler/copy.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace sheaf::compiler {

using namespace llvm;

namespace {

constexpr auto share_metadata =
    static_cast<RemapFlags>(unsigned{RF_NoModuleLevelChanges} | unsigned{RF_IgnoreMissingLocals});

class reach_copier final : public ValueMaterializer {
public:
  reach_copier(Module& destination, const copy_rules& rules) : destination_(destination), rules_(rules) {}

  Constant* map(const Constant& original) {
    return MapValue(&original, globals_, share_metadata, nullptr, this);
  }

  void copy_definitions() {
    while (!pending_.empty()) {
      const auto [original, copy] = pending_.pop_back_val();
      if (const auto* function = dyn_cast<Function>(original))
        copy_body(*function, *cast<Function>(copy));
      else
        cast<GlobalVariable>(copy)->setInitializer(map(*cast<GlobalVariable>(original)->getInitializer()));
      copy->setLinkage(GlobalValue::InternalLinkage);
    }
  }

  Value* materialize(Value* value) override {
    auto* global = dyn_cast<GlobalValue>(value);
    if (!global) return nullptr;
    if (global->getParent() == &destination_) return global;
    if (const auto* alias = dyn_cast<GlobalAlias>(global)) return map(*alias->getAliasee());

    GlobalObject* copy = declare(*global);
    const auto* original = cast<GlobalObject>(global);
    if (!original->isDeclaration() && !isa<GlobalIFunc>(original) &&
        (!rules_.wants_definition || rules_.wants_definition(*original)))
      pending_.emplace_back(original, copy);
    return copy;
  }

private:
  GlobalObject* declare(const GlobalValue& original) {
    if (const auto* variable = dyn_cast<GlobalVariable>(&original)) {
      auto* copy = new GlobalVariable(destination_, variable->getValueType(), variable->isConstant(),
                                      GlobalValue::ExternalLinkage, nullptr, variable->getName(), nullptr,
                                      GlobalValue::NotThreadLocal, variable->getAddressSpace());
      copy->setAlignment(variable->getAlign());
      copy->setUnnamedAddr(variable->getUnnamedAddr());
      return copy;
    }
    Function* copy = Function::Create(cast<FunctionType>(original.getValueType()),
                                      GlobalValue::ExternalLinkage, original.getName(), destination_);
    if (const auto* function = dyn_cast<Function>(&original)) {
      copy->setAttributes(function->getAttributes());
      copy->setCallingConv(function->getCallingConv());
    }
    return copy;
  }

  void copy_body(const Function& original, Function& copy) {
    ValueToValueMapTy locals;
    for (const auto& [from, to] : zip(original.args(), copy.args())) locals[&from] = &to;
    for (const BasicBlock& block : original) locals[&block] = CloneBasicBlock(&block, locals, "", &copy);
    for (Instruction& instruction : instructions(copy)) {
      if (!rules_.keeps_variables) instruction.dropDbgRecords();
      RemapDbgRecordRange(&destination_, instruction.getDbgRecordRange(), locals, share_metadata);
      RemapInstruction(&instruction, locals, share_metadata);
    }
    copy.setSubprogram(original.getSubprogram());
    if (rules_.prepare) rules_.prepare(original, copy);
    for (Instruction& instruction : instructions(copy)) {
      RemapDbgRecordRange(&destination_, instruction.getDbgRecordRange(), globals_, share_metadata, nullptr,
                          this);
      RemapInstruction(&instruction, globals_, share_metadata, nullptr, this);
    }
  }

  Module& destination_;
  const copy_rules& rules_;
  ValueToValueMapTy globals_;
  SmallVector<std::pair<const GlobalObject*, GlobalObject*>> pending_;
};

void list_compile_units(Module& module) {
  SmallPtrSet<const DICompileUnit*, 1> listed;
  for (const Function& function : module)
    if (const DISubprogram* subprogram = function.getSubprogram();
        subprogram && listed.insert(subprogram->getUnit()).second)
      module.getOrInsertNamedMetadata("llvm.dbg.cu")->addOperand(subprogram->getUnit());
  if (!listed.empty()) module.addModuleFlag(Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
}

} // namespace

std::unique_ptr<Module> copy_reached(const Module& source, ArrayRef<Function*> roots,
                                     const copy_rules& rules) {
  auto copy = std::make_unique<Module>("sheaf", source.getContext());
  copy->setTargetTriple(source.getTargetTriple());
  copy->setDataLayout(source.getDataLayout());
  reach_copier copier(*copy, rules);
  for (const Function* root : roots) copier.map(*root);
  copier.copy_definitions();
  for (const Function* root : roots)
    copy->getFunction(root->getName())->setLinkage(GlobalValue::ExternalLinkage);
  list_compile_units(*copy);
  return copy;
}

} // namespace sheaf::compiler
