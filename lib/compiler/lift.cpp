#include "compiler/lift.hpp"

#include "compiler/builtins.hpp"
#include "compiler/call_tables.hpp"
#include "compiler/copy.hpp"
#include "compiler/device_library.hpp"
#include "compiler/group_statics.hpp"
#include "compiler/group_variables.hpp"
#include "compiler/host_flags.hpp"
#include "compiler/indirect_calls.hpp"
#include "compiler/long_double.hpp"
#include "compiler/pipeline.hpp"
#include "compiler/tangles.hpp"
#include "compiler/throw_helpers.hpp"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Support/TimeProfiler.h>

namespace sheaf::compiler {

using namespace llvm;

namespace {

// Inlines from the leaves up and removes dead branches. It has no instcombine, which would rewrite library
// calls into others that only the host has.
constexpr StringLiteral flatten_passes =
    "cgscc(devirt<4>(inline<only-mandatory>,function(sroa<modify-cfg>,early-cse<memssa>,simplifycfg,"
    "sheaf-visit))),"
    "function(sccp,instsimplify,lower-constant-intrinsics,adce,simplifycfg),globaldce";

// Reduces debug information to files and lines, which the checks and profilers need.
class line_table {
public:
  void apply(Function& function) {
    const DISubprogram* original = function.getSubprogram();
    if (!original) return;
    LLVMContext& context = function.getContext();
    if (!unit_) {
      builder_module_.emplace("lines", context);
      info_.emplace(*builder_module_);
      unit_ = info_->createCompileUnit(dwarf::DW_LANG_C_plus_plus_14, original->getUnit()->getFile(), "Sheaf",
                                       true, "", 0, "", DICompileUnit::DebugDirectivesOnly);
    }
    DISubprogram* reduced = info_->createFunction(
        original->getFile(), original->getName(), function.getName(), original->getFile(),
        original->getLine(), info_->createSubroutineType(info_->getOrCreateTypeArray({})),
        original->getScopeLine(), DINode::FlagZero,
        DISubprogram::SPFlagDefinition | DISubprogram::SPFlagOptimized);
    info_->finalizeSubprogram(reduced);
    function.setSubprogram(reduced);

    const auto reduce = [&](Metadata* node) -> Metadata* {
      const auto* location = dyn_cast_or_null<DILocation>(node);
      if (!location) return node;
      while (location->getInlinedAt()) location = location->getInlinedAt();
      return DILocation::get(context, location->getLine(), location->getColumn(), reduced);
    };
    for (Instruction& instruction : instructions(function)) {
      instruction.setDebugLoc(DebugLoc(cast_or_null<DILocation>(reduce(instruction.getDebugLoc().get()))));
      instruction.setMetadata(LLVMContext::MD_DIAssignID, nullptr);
      updateLoopMetadataDebugLocations(instruction, reduce);
    }
  }

private:
  std::optional<Module> builder_module_; // DIBuilder insists on a module
  std::optional<DIBuilder> info_;
  DICompileUnit* unit_ = nullptr;
};

// Turns a function's kernel attributes into calls, which inlining then carries into the kernels that use it.
void mark_attributes(Function& function, ArrayRef<annotation_use> attributes) {
  builder build(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  if (DISubprogram* subprogram = function.getSubprogram())
    build.SetCurrentDebugLocation(
        DILocation::get(function.getContext(), subprogram->getLine(), 1, subprogram));
  for (const annotation_use& attribute : attributes) {
    SmallVector<Value*> arguments{ConstantDataArray::getString(function.getContext(), attribute.text, false)};
    for (const std::uint64_t argument : attribute.arguments) arguments.push_back(build.getInt64(argument));
    build.CreateCall(function.getParent()->getOrInsertFunction(builtin::attribute,
                                                               FunctionType::get(build.getVoidTy(), true)),
                     arguments);
  }
}

// Any function may hold a barrier, so all are convergent before the first optimisation.
void reset_attributes(Function& function) {
  if (function.isIntrinsic()) return;
  function.setAttributes(function.getAttributes().removeFnAttributes(function.getContext()));
  function.setDoesNotThrow();
  function.setConvergent();
  if (function.isDeclaration())
    describe_effects(function);
  else
    function.addFnAttr(function.getName().starts_with(builtin::maths_prefix) ? Attribute::NoInline
                                                                             : Attribute::AlwaysInline);
}

constexpr StringLiteral escape_marker = "__sheaf_escape";

// To LLVM, nothing can touch the target of a restrict pointer during a barrier, though other items do.
// Letting the pointer escape until it is inlined keeps the rest of the promise.
void let_restrict_pointers_escape(Module& module) {
  SmallSetVector<Function*, 16> synchronizing;
  for (Function& function : module)
    if (is_synchronising_builtin(function.getName())) synchronizing.insert(&function);
  for (std::size_t next = 0; next < synchronizing.size(); ++next)
    for (User* user : synchronizing[next]->users())
      if (auto* call = dyn_cast<CallInst>(user)) synchronizing.insert(call->getFunction());

  for (Function* function : synchronizing)
    for (Argument& parameter : function->args())
      if (parameter.hasNoAliasAttr() && !parameter.hasStructRetAttr() && !function->isDeclaration()) {
        builder build(&function->getEntryBlock().front());
        call_by_name(build, escape_marker, build.getVoidTy(), &parameter)
            ->setOnlyAccessesInaccessibleMemory();
      }
}

// A function that was not inlined after all loses the promise instead.
void remove_escape_markers(Module& module) {
  replace_calls(module, escape_marker, [](builder&, CallInst& call) {
    if (auto* parameter = dyn_cast<Argument>(call.getArgOperand(0)))
      parameter->removeAttr(Attribute::NoAlias);
    return nullptr;
  });
}

void inline_calls(Module& module, const inlining_policy& policy) {
  run_passes(module, flatten_passes, [&](Function& function) { policy.settle(function); });
}

// Each step can uncover work for the others, such as a table within a function that a table leads to.
void flatten(Module& module, const inlining_policy& policy) {
  constexpr unsigned most_rounds = 16;
  inline_calls(module, policy);
  while (release_group_variables(module)) inline_calls(module, policy);
  for (unsigned round = 0; round < most_rounds; ++round) {
    if (!make_calls_direct(module) && !fold_long_double(module)) break;
    inline_calls(module, policy);
  }
}

// The callable functions were roots only so that they would last until now.
void lower_indirect_calls(Module& module, const source_scan& scan, ArrayRef<Function*> roots,
                          inlining_policy& policy) {
  if (!number_functions(module, scan)) return;
  for (const Function* callable : scan.callables)
    if (Function* copy = module.getFunction(callable->getName());
        copy && !copy->isDeclaration() && !is_contained(roots, copy))
      copy->setLinkage(GlobalValue::InternalLinkage);
  policy.count_calls(module, roots);
  flatten(module, policy);
}

// Only a kernel's own code can reach the argument block. Other functions get null, and the header then
// falls back on a table that the kernel hands down.
void settle_specialization_constants(Module& module, const source_scan& scan, const inlining_policy& policy) {
  if (!module.getFunction(builtin::specialization_constant)) return;
  for (const kernel_site& kernel : scan.kernels)
    for (CallInst* call :
         calls_to(*module.getFunction(kernel.entry->getName()), builtin::specialization_constant))
      call->addRetAttr(Attribute::NonNull);
  for (Function& function : module)
    for (CallInst* call : calls_to(function, builtin::specialization_constant))
      if (!call->hasRetAttr(Attribute::NonNull))
        replace_instruction(*call, Constant::getNullValue(call->getType()));
  inline_calls(module, policy);
  // A constant counts as used even if its value is discarded. The table, which the runtime defines, does not.
  for (Function& function : module)
    for (CallInst* call : calls_to(function, builtin::specialization_constant))
      if (const auto* id = dyn_cast<GlobalValue>(call->getArgOperand(0));
          id && id->isDeclaration() && call->use_empty())
        call->eraseFromParent();
}

} // namespace

Expected<std::unique_ptr<Module>> lift(const Module& source, const source_scan& scan,
                                       StringRef device_library, inlining_rules rules) {
  const TimeTraceScope traced("Sheaf: lift");
  SmallVector<Function*> roots(scan.exports.begin(), scan.exports.end());
  for (const kernel_site& kernel : scan.kernels) roots.push_back(kernel.entry);

  line_table lines;
  const auto wants_definition = [&](const GlobalObject& object) {
    if (const auto* variable = dyn_cast<GlobalVariable>(&object))
      return variable->isConstant() && !scan.device_globals.contains(variable);
    return !is_builtin(object.getName()) && !is_throw_helper(object.getName());
  };
  const auto prepare = [&](const Function& original, Function& copy) {
    remove_host_code(copy);
    lines.apply(copy);
    if (const auto found = scan.kernel_attributes.find(&original); found != scan.kernel_attributes.end())
      mark_attributes(copy, found->second);
  };
  SmallVector<Function*> copied(roots);
  copy_if(scan.callables, std::back_inserter(copied),
          [](const Function* each) { return !each->isDeclaration(); });
  std::unique_ptr<Module> module = copy_reached(source, copied, {wants_definition, prepare});

  make_group_statics_global(*module);
  use_default_environment(*module);
  assert_instead_of_throwing(*module);
  if (Error error = link_device_library(*module, device_library)) return error;
  for (Function*& root : roots) root = module->getFunction(root->getName());
  inlining_policy policy(*module, roots, rules);
  for (Function& function : *module) reset_attributes(function);
  let_restrict_pointers_escape(*module);
  mark_group_variables(*module);
  flatten(*module, policy);
  lower_indirect_calls(*module, scan, roots, policy);
  remove_escape_markers(*module);
  settle_specialization_constants(*module, scan, policy);
  unpin_group_variables(*module);
  for (Function* root : roots) place_group_variables(*root);
  SmallVector<Function*> kernels;
  for (const kernel_site& kernel : scan.kernels)
    kernels.push_back(module->getFunction(kernel.entry->getName()));
  place_group_statics(*module, kernels);
  settle_reuse_barriers(*module, kernels);
  for (Function* kernel : kernels) resolve_tangles(*kernel);
  if (Error error = verify(*module)) return error;
  return module;
}

} // namespace sheaf::compiler
