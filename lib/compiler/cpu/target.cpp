#include "compiler/cpu/target.hpp"

#include "compiler/cpu/lower.hpp"
#include "compiler/device_library.hpp"
#include "compiler/inlining.hpp"
#include "compiler/item_body.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace sheaf::compiler::cpu {

using namespace llvm;

namespace {

cl::list<std::string> levels_flag("sheaf-cpu-arch", cl::CommaSeparated, cl::desc("CPU architectures"));
cl::opt<bool> spare_flag("sheaf-cpu-spare", cl::desc("Compile for the CPU quickly, not well"));
cl::opt<bool> lockstep_flag("sheaf-cpu-lockstep", cl::init(true), cl::desc("Lanes see each other's stores"));
// Slower here, but it lets tests run that form without a GPU.
cl::opt<bool> real_groups_flag("sheaf-cpu-real-groups", cl::desc("Run hierarchical kernels as GPUs do"));

// Enough to keep a kernel's variables out of memory.
constexpr StringLiteral spare_passes =
    "always-inline,function(sroa<modify-cfg>,early-cse,simplifycfg),globaldce";

Expected<std::unique_ptr<TargetMachine>> cpu_machine(StringRef architecture) {
  if (!is_contained<StringRef>({"x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"}, architecture))
    return failure("unknown CPU architecture '" + architecture + "'");
  return make_target_machine("x86_64-pc-linux-gnu", architecture, "", FPOpFusion::Standard);
}

void add_entry(Function& body, const container::kernel& kernel, const StringSet<>& imports,
               abi::entry_resources& resources) {
  if (kernel.kind != abi::kernel_kind::nd_range) return write_range_entry(body, kernel, !spare_flag);
  if (const auto private_memory = write_group_entry(body, kernel, imports))
    resources.private_memory = *private_memory;
  else
    resources.flags |= abi::entry_runs_one_item;
}

// The back end adds its calls of these too late for the device library to be linked then.
Error provide_bfloat_rounding(Module& module) {
  const auto is_bfloat = [](const Instruction* value) {
    return value->getType()->getScalarType()->isBFloatTy();
  };
  if (none_of(all_instructions(module), is_bfloat)) return Error::success();
  builder build(module.getContext());
  module.getOrInsertFunction("__truncsfbf2", build.getBFloatTy(), build.getFloatTy());
  module.getOrInsertFunction("__truncdfbf2", build.getBFloatTy(), build.getDoubleTy());
  if (Error error = link_device_library(module, host_device_library())) return error;
  appendToCompilerUsed(module, {module.getFunction("__truncsfbf2"), module.getFunction("__truncdfbf2")});
  return Error::success();
}

void set_code_attributes(Module& module) {
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    // A large private array must hit its stack's guard page, not jump over it.
    function.addFnAttr("probe-stack", "inline-asm");
    // The rest of a region is cheaper to run for all lanes than to branch around.
    function.addFnAttr("no-trapping-math", "true");
  }
}

Error add_images(Module& module, container::part& part, optimiser_tuning tuning) {
  auto portable = cpu_machine("x86-64");
  if (!portable) return portable.takeError();
  retarget(module, **portable);
  StripDebugInfo(module);

  // A fused launch runs the ordinary entries, so it needs only their summaries.
  std::vector<container::item_summary> items;
  for (const container::kernel& kernel : part.kernels) {
    item_body body = make_item_body(*module.getFunction(kernel.symbol), **portable);
    if (body.code) body.code->eraseFromParent();
    items.push_back(std::move(body.summary));
  }

  StringSet<> imports;
  for (const std::string& name : part.imports) imports.insert(name);
  lower_positions_and_collectives(module);
  step_at_volatile_accesses(module);
  survey_calls(module, imports);
  for (const container::kernel& kernel : part.kernels)
    if (kernel.kind == abi::kernel_kind::nd_range && lockstep_flag)
      step_between_writes_and_reads(*module.getFunction(kernel.symbol), imports);
  lower_memory_and_faults(module);
  std::vector<abi::entry_resources> entries(part.kernels.size());
  for (const auto& [entry, kernel] : zip(entries, part.kernels))
    entry.static_local_memory = lay_out_static_local_memory(*module.getFunction(kernel.symbol));
  pass_item_to_calls(module);
  if (Error error = verify(module)) return error;
  // What a kept function is found not to do, such as touching memory, need not be feared of its calls.
  if (has_kept_calls(module)) run_passes(module, portable->get(), "cgscc(function-attrs)");
  run_passes(module, portable->get(), spare_flag ? spare_passes : simplify_passes);

  for (const auto& [entry, kernel] : zip(entries, part.kernels))
    add_entry(*module.getFunction(kernel.symbol), kernel, imports, entry);
  lower_to_item_services(module);
  if (Error error = provide_bfloat_rounding(module)) return error;
  set_code_attributes(module);
  if (Error error = verify(module)) return error;
  run_passes(module, portable->get(), spare_flag ? spare_passes : first_half_of_o3, tuning);

  for (const std::string& architecture : levels_flag) {
    auto machine = cpu_machine(architecture);
    if (!machine) return machine.takeError();
    const std::unique_ptr<Module> copy =
        &architecture == &levels_flag[levels_flag.size() - 1] ? nullptr : CloneModule(module);
    Module& variant = copy ? *copy : module;
    if (spare_flag)
      (*machine)->setOptLevel(CodeGenOptLevel::None);
    else
      run_passes(variant, machine->get(), second_half_of_o3, tuning);
    auto object = generate_code(variant, **machine, CodeGenFileType::ObjectFile);
    if (!object) return object.takeError();
    part.images.push_back({abi::target::cpu, abi::image_format::elf_object, architecture, 0,
                           std::move(*object), entries, items});
  }
  return Error::success();
}

class host_processor final : public target {
public:
  [[nodiscard]] std::string name() const override { return "the CPU"; }
  [[nodiscard]] std::vector<std::string> macros() const override { return {}; }
  [[nodiscard]] Expected<std::vector<std::string>> parse_arguments() const override {
    return std::vector<std::string>();
  }
  [[nodiscard]] StringRef device_library() const override { return host_device_library(); }
  [[nodiscard]] optimiser_tuning tuning() const override { return {.vectorises = true}; }
  [[nodiscard]] bool runs_real_groups() const override { return real_groups_flag; }
  Error compile(Module& module, container::part& part) const override {
    return add_images(module, part, tuning());
  }
};

} // namespace

void add_targets(target_list& targets) {
  if (!levels_flag.empty()) targets.push_back(std::make_unique<host_processor>());
}

} // namespace sheaf::compiler::cpu
