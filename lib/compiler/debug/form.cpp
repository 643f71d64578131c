#include "compiler/debug/form.hpp"

#include "compiler/debug/coverage.hpp"
#include "compiler/debug/steps.hpp"
#include "compiler/device_globals.hpp"
#include "compiler/device_library.hpp"
#include "compiler/pipeline.hpp"

#include "container/names.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/TimeProfiler.h>

namespace sheaf::compiler::debug {

using namespace llvm;

namespace {

// Only those that the ordinary form uses, as the part's other images have no pointer for any other.
Error reach_device_globals(Module& module, const device_code& code, Module& host, built_unit& built) {
  for (const std::string& name : code.device_globals) {
    GlobalVariable* variable = module.getNamedGlobal(name);
    const unsigned number = built.host_symbols.idFor(host.getNamedGlobal(name));
    if (variable && any_of(built.unit.parts.back().device_globals, [&](const container::device_global& used) {
          return used.host_symbol + 1 == number;
        }))
      if (Error error = reach_through_pointer(*variable, host, built)) return error;
  }
  for (Instruction* instruction : all_instructions(module))
    if (instruction->hasMetadata(LLVMContext::MD_invariant_load) && instruction->use_empty())
      instruction->eraseFromParent();
  return Error::success();
}

Constant* describe_for_plugin(const container::kernel& kernel, Function& function,
                              const container::part& part, const options& settings) {
  Module& module = *function.getParent();
  builder build(module.getContext());
  SmallVector<std::uint32_t> constants;
  for (const container::specialization_constant& constant : kernel.specialization_constants)
    constants.append({constant.host_symbol, constant.offset});
  // An imported function may be in its ordinary form, which looks for an accessor in the launch's memory.
  const bool separates = function.hasFnAttribute(Attribute::SanitizeAddress) && part.imports.empty();
  const std::uint32_t flags = (settings.checks_kernels ? abi::debug_is_checked : 0U) |
                              (is_hierarchical(kernel) ? abi::debug_is_hierarchical : 0U) |
                              (settings.keeps_lockstep ? abi::debug_keeps_lockstep : 0U) |
                              (separates ? abi::debug_separates_accessors : 0U);
  const std::string name = container::readable_kernel_name(kernel.kernel_name);
  return add_constant(
      module,
      ConstantStruct::getAnon(
          {add_constant(module, ConstantDataArray::getString(module.getContext(), name)), &function,
           add_constant(module, ConstantDataArray::get(module.getContext(), constants)),
           build.getInt32(constants.size() / 2), build.getInt32(static_cast<std::uint32_t>(kernel.kind)),
           build.getInt32(kernel.dimensions), build.getInt32(flags)}));
}

// Adds what the table reaches to `host`, under names that nothing there can mistake for its own.
Expected<GlobalVariable*> move_to_host(std::unique_ptr<Module> module, SmallVector<Constant*> entries,
                                       StringRef table, Module& host) {
  for (GlobalObject& object : module->global_objects())
    if (!object.isDeclaration()) {
      if (!object.hasLocalLinkage()) object.setLinkage(GlobalValue::InternalLinkage);
      if (isa<Function>(object)) object.setName(object.getName() + ".kernel");
      object.setComdat(nullptr);
    }
  auto roundings = link_bfloat_rounding(*module);
  if (!roundings) return roundings.takeError();
  append_range(entries, *roundings);
  auto* type = ArrayType::get(entries.front()->getType(), entries.size());
  new GlobalVariable(*module, type, true, GlobalValue::ExternalLinkage, ConstantArray::get(type, entries),
                     table);
  if (Error error = verify(*module)) return error;
  for (NamedMDNode& list : make_early_inc_range(module->named_metadata())) module->eraseNamedMetadata(&list);
  module->setTargetTriple(host.getTargetTriple());
  if (Linker::linkModules(host, std::move(module)))
    return failure("cannot add the debug form of its kernels");
  GlobalVariable* linked = host.getNamedGlobal(table);
  linked->setLinkage(GlobalValue::PrivateLinkage);
  return linked;
}

} // namespace

Error add_form(const device_code& code, ArrayRef<std::size_t> roots, Module& lifted, Module& host,
               built_unit& built, const options& settings) {
  const TimeTraceScope traced("Sheaf: debug form");
  container::part& part = built.unit.parts.back();
  const source_scan& scan = code.scan;
  SmallVector<Function*> functions;
  for (const std::size_t root : roots.take_front(part.kernels.size()))
    functions.push_back(scan.kernels[root].entry);
  for (const std::string& name : part.exports) {
    // One that only the host's parse defines is missing from the ordinary form too.
    Function* function = scan.module->getFunction(name);
    functions.push_back(function && !function->isDeclaration() ? function : nullptr);
  }

  auto module = copy_unoptimised(
      scan, to_vector(make_filter_range(functions, [](const Function* each) { return each != nullptr; })),
      host);
  if (!module) return module.takeError();
  for (Function*& function : functions)
    if (function) function = (*module)->getFunction(function->getName());
  carry_coverage(**module, *scan.module, host);
  add_watches(**module, functions, part, settings);
  lower_to_services(**module, ArrayRef(functions).take_front(part.kernels.size()), part, host, built);
  if (Error error = reach_device_globals(**module, code, host, built)) return error;
  const environment needs = close_over_environment(**module, part);

  SmallVector<Constant*> entries{needs.bind};
  for (const auto& [index, function] : enumerate(functions))
    if (part.kernels.empty())
      entries.push_back(function ? function : Constant::getNullValue(needs.bind->getType()));
    else
      entries.push_back(describe_for_plugin(part.kernels[index], *function, part, settings));
  const std::string table = std::string(abi::debug_table_prefix) + utohexstr(built.unit.id, true) + "_" +
                            utostr(built.unit.parts.size());
  auto linked = move_to_host(std::move(*module), entries, table, host);
  if (!linked) return linked.takeError();
  part.device_globals.push_back(
      {table, index_of(built.host_symbols, **linked), alignof(void*), entries.size() * sizeof(void*)});

  if (!part.kernels.empty()) return add_entry_image(lifted, part, needs, table);
  divert_exports(lifted, part, needs, table);
  return Error::success();
}

} // namespace sheaf::compiler::debug
