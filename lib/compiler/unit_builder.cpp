#include "compiler/unit_builder.hpp"

#include "compiler/builtins.hpp"
#include "compiler/copy.hpp"
#include "compiler/describe.hpp"
#include "compiler/device_parse.hpp"
#include "compiler/target.hpp"

#include "container/foreign.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/xxhash.h>

#include <map>
#include <set>

namespace sheaf::compiler {

using namespace llvm;

namespace {

// Few enough that loading an image stays quick, and enough that starting ptxas does not dominate.
constexpr std::size_t kernels_in_automatic_part = 32;

class unit_builder {
public:
  unit_builder(Module& host, const source_scan& scan, const options& settings)
      : host_(host), scan_(scan), settings_(settings) {
    gpus_.insert(settings.cubin_architectures.begin(), settings.cubin_architectures.end());
    gpus_.insert(settings.ptx_architectures.begin(), settings.ptx_architectures.end());
  }

  Expected<built_unit> build() {
    built_.unit.source = host_.getSourceFileName();
    built_.unit.name = settings_.unit_name;
    if (!scan_.kernels.empty() || !scan_.exports.empty())
      if (Error error = parse()) return error;
    built_.unit.id = unit_id();
    if (!parses_.empty()) {
      if (!describe()) return std::move(built_);
      for (const auto& roots : split())
        if (Error error = add_part(roots)) return error;
    }
    for (const std::string& path : settings_.attached_files)
      if (Error error = attach(path)) return error;
    return std::move(built_);
  }

private:
  // Roots are numbered as device_code::problems is: the kernels, then the exports as one.
  [[nodiscard]] std::size_t exports_root() const { return scan_.kernels.size(); }

  [[nodiscard]] std::vector<Function*> functions_of(const device_code& code,
                                                    ArrayRef<std::size_t> roots) const {
    if (roots.front() == exports_root()) return code.exports;
    std::vector<Function*> functions;
    for (const std::size_t root : roots)
      if (code.kernels[root]) functions.push_back(code.kernels[root]);
    return functions;
  }

  Error add_parse(Module& parsed) {
    auto code = &parsed == &host_ ? make_device_code(host_, scan_, scan_)
                                  : make_device_code(parsed, scan_source(parsed), scan_);
    if (!code) return code.takeError();
    parses_.push_back(std::move(*code));
    return Error::success();
  }

  // The first parse serves the CPU. Any others serve one GPU architecture each.
  Error parse() {
    source_facts facts = facts_of_source();
    facts.tests_device_macro |= settings_.forces_device_parse;
    std::unique_ptr<Module> for_cpu;
    if (facts.tests_device_macro && !settings_.cpu_architectures.empty()) {
      // Code under __SYCL_DEVICE_ONLY__ is often meant for GPUs alone; then the host's is the CPU's.
      auto parsed = parse_for_cpu(host_.getContext(), !gpus_.empty());
      if (parsed)
        for_cpu = std::move(*parsed);
      else if (gpus_.empty())
        return parsed.takeError();
      else
        consumeError(parsed.takeError());
    }
    if (Error error = add_parse(for_cpu ? *for_cpu : host_)) return error;

    if (facts.tests_device_macro || facts.tests_gpu_macro)
      for (const std::string& architecture : gpus_) {
        auto parsed = parse_for_gpu(host_.getContext(), architecture);
        if (!parsed) return parsed.takeError();
        if (Error error = add_parse(**parsed)) return error;
      }
    return Error::success();
  }

  [[nodiscard]] bool gpus_have_own_parses() const { return parses_.size() > 1; }

  // The same for the same source and flags, and different for any two files that can be linked together.
  [[nodiscard]] std::uint64_t unit_id() const {
    SmallString<0> content(host_.getSourceFileName());
    raw_svector_ostream stream(content);
    for (const GlobalValue& value : host_.global_values())
      if (value.hasExternalLinkage() && !value.isDeclaration()) stream << value.getName();
    for (const device_code& code : parses_) {
      const auto bare = copy_reached(
          *code.module,
          to_vector(make_filter_range(make_pointer_range(*code.module), [](const Function* function) {
            return function->hasName() && !function->isDeclaration();
          })));
      StripDebugInfo(*bare);
      WriteBitcodeToFile(*bare, stream);
    }
    return xxh3_64bits(content);
  }

  // Returns false after reporting errors. A kernel that only its GPU parse can compile is no error:
  // it has no CPU image.
  bool describe() {
    for (const kernel_site& site : scan_.kernels) roots_.push_back(describe_site(site, built_.unit.id));
    roots_.emplace_back();

    bool sound = names_are_unique();
    for (device_code& code : parses_) {
      const bool is_optional = gpus_have_own_parses() && &code == &parses_.front();
      for (std::size_t root = 0; root < roots_.size(); ++root) {
        std::optional<problem> found = is_optional ? std::nullopt : code.problems[root];
        for (Function* function : functions_of(code, root))
          if (!found) found = describe_root(*function, roots_[root], host_, built_.host_symbols);
        if (!found) continue;
        report(root == exports_root() ? *host_.begin() : *scan_.kernels[root].entry, *found);
        sound = false;
      }
      if (!sound) return false;
      erase_calls(*code.module, builtin::attribute);
      if (!keeps_line_tables()) StripDebugInfo(*code.module);
    }
    return true;
  }

  [[nodiscard]] bool names_are_unique() const {
    DenseMap<const Function*, std::uint64_t> identities;
    return all_of(scan_.kernels, [&](const kernel_site& site) {
      const std::uint64_t identity = site.fingerprint.identity;
      if (identities.try_emplace(site.name, identity).first->second == identity) return true;
      host_.getContext().emitError("two different kernels in " + host_.getSourceFileName() +
                                   " have the name '" + readable_name(site) + "'");
      return false;
    });
  }

  // Without -g the front end still tracks lines, for the checks, in a unit that is marked NoDebug.
  [[nodiscard]] bool keeps_line_tables() const { return !host_.debug_compile_units().empty(); }

  [[nodiscard]] std::vector<std::vector<std::size_t>> split() const {
    const std::size_t most = settings_.split == split_mode::per_kernel  ? 1
                             : settings_.split == split_mode::automatic ? kernels_in_automatic_part
                                                                        : SIZE_MAX;
    std::vector<std::vector<std::size_t>> parts;
    // A kernel that some device refuses, or that needs linking, must not hold back the others.
    std::map<std::tuple<std::uint64_t, bool, std::vector<StringRef>>, std::size_t> open_parts;
    for (std::size_t root = 0; root < exports_root(); ++root) {
      const auto [open, is_new] = open_parts.try_emplace(
          {roots_[root].required_aspects, parses_.front().problems[root].has_value(), imports_of(root)});
      if (is_new || parts[open->second].size() == most) {
        open->second = parts.size();
        parts.emplace_back();
      }
      parts[open->second].push_back(root);
    }
    if (!scan_.exports.empty()) parts.push_back({exports_root()});
    return parts;
  }

  [[nodiscard]] std::vector<StringRef> imports_of(std::size_t root) const {
    std::set<StringRef> names;
    for (const device_code& code : parses_)
      if (!code.imports.empty())
        for (Function* start : functions_of(code, root))
          for (Function* function : reached_functions(*start))
            for (const std::string& import : code.imports)
              if (!calls_to(*function, import).empty()) names.insert(import);
    return {names.begin(), names.end()};
  }

  Error add_part(ArrayRef<std::size_t> roots) {
    container::part& part = built_.unit.parts.emplace_back();
    // What an exported function asks of a device is for the kernels that call it to declare.
    if (roots.front() == exports_root()) {
      for (const Function* function : scan_.exports) part.exports.push_back(function->getName().str());
    } else {
      part.required_aspects = roots_[roots.front()].required_aspects;
      for (const std::size_t root : roots) part.kernels.push_back(roots_[root].kernel);
    }
    for (const StringRef import : imports_of(roots.front())) {
      part.imports.push_back(import.str());
      if (Function* declared = host_.getFunction(import)) index_of(built_.host_symbols, *declared);
    }

    if (const auto& unfit = parses_.front().problems[roots.front()]) {
      part.missing_images = "there is no CPU image, because its branch of the source is not device code";
      if (roots.size() == 1) part.missing_images += ": " + unfit->message;
    } else if (!settings_.cpu_architectures.empty()) {
      auto module = cut_out(parses_.front(), roots, part);
      if (!module) return module.takeError();
      if (Error error = compile_for_cpu(**module, part, settings_)) return error;
    }
    for (const auto [index, architecture] : enumerate(gpus_)) {
      auto module = cut_out(parses_[gpus_have_own_parses() ? index + 1 : 0], roots, part);
      if (!module) return module.takeError();
      if (Error error = compile_for_cuda(**module, part, architecture, settings_)) return error;
    }
    return Error::success();
  }

  Expected<std::unique_ptr<Module>> cut_out(const device_code& code, ArrayRef<std::size_t> roots,
                                            container::part& part) {
    std::unique_ptr<Module> module = copy_reached(*code.module, functions_of(code, roots));
    for (const std::string& name : code.device_globals)
      if (GlobalVariable* variable = module->getNamedGlobal(name))
        if (Error error = reach_through_pointer(*variable, part)) return error;
    return module;
  }

  // A device global lives in the runtime's memory, so that all images share it. Each image has a pointer
  // to it, under a name that stays unique when images are linked.
  Error reach_through_pointer(GlobalVariable& variable, container::part& part) {
    const std::string name = demangle(variable.getName());
    GlobalVariable* original = host_.getNamedGlobal(variable.getName());
    if (!original) return failure("the device_global '" + name + "' must also be defined for the host");
    const std::uint32_t symbol = index_of(built_.host_symbols, *original);
    const std::string pointer_name = "sheaf_global_" + utohexstr(built_.unit.id, true) + "_" +
                                     utostr(built_.unit.parts.size()) + "_" + utostr(symbol);
    if (none_of(part.device_globals, [&](const auto& known) { return known.host_symbol == symbol; })) {
      const DataLayout& layout = host_.getDataLayout();
      part.device_globals.push_back({pointer_name, symbol,
                                     static_cast<std::uint32_t>(layout.getPreferredAlign(original).value()),
                                     layout.getTypeAllocSize(original->getValueType())});
    }

    auto* pointer =
        new GlobalVariable(*variable.getParent(), variable.getType(), false, GlobalValue::ExternalLinkage,
                           Constant::getNullValue(variable.getType()), pointer_name);
    pointer->setExternallyInitialized(true);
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
      return failure("a constant holds the address of the device_global '" + name +
                     "'; take it in the kernel");
    variable.eraseFromParent();
    return Error::success();
  }

  Error attach(const std::string& path) {
    const auto file = MemoryBuffer::getFile(path);
    if (!file) return failure("cannot read the device binary '" + path + "': " + file.getError().message());
    auto part = container::read_foreign_binary((*file)->getBuffer());
    if (!part) return failure("cannot attach '" + path + "': " + part.error().message);
    built_.unit.parts.push_back(std::move(*part));
    return Error::success();
  }

  Module& host_;
  const source_scan& scan_;
  const options& settings_;
  std::set<std::string> gpus_;
  std::vector<device_code> parses_;
  std::vector<root_description> roots_;
  built_unit built_;
};

} // namespace

Expected<built_unit> build_unit(Module& host, const source_scan& scan, const options& settings) {
  return unit_builder(host, scan, settings).build();
}

} // namespace sheaf::compiler
