#include "compiler/unit_builder.hpp"

#include "compiler/builtins.hpp"
#include "compiler/copy.hpp"
#include "compiler/debug/form.hpp"
#include "compiler/describe.hpp"
#include "compiler/device_globals.hpp"
#include "compiler/fold.hpp"
#include "compiler/image_jobs.hpp"
#include "compiler/parse_choice.hpp"
#include "compiler/refusals.hpp"

#include "container/foreign.hpp"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/xxhash.h>

#include <map>
#include <set>

namespace sheaf::compiler {

using namespace llvm;

namespace {

// Few enough that loading an image stays quick, and enough that starting an assembler does not dominate.
constexpr std::size_t kernels_in_automatic_part = 32;

class unit_builder {
public:
  unit_builder(Module& host, const source_scan& scan, const options& settings)
      : host_(host), scan_(scan), settings_(settings), targets_(make_targets(settings)) {}

  Expected<built_unit> build(const source_facts& facts) {
    built_.unit.source = host_.getSourceFileName();
    built_.unit.name = settings_.unit_name;
    if (!scan_.kernels.empty() || !scan_.exports.empty()) {
      auto chosen = choose_parses(host_, scan_, facts, targets_, settings_);
      if (!chosen) return chosen.takeError();
      parses_ = std::move(chosen->parses);
      parse_of_target_ = std::move(chosen->index_by_target);
    }
    built_.unit.id = unit_id();
    if (!parses_.empty()) {
      if (!describe()) return std::move(built_);
      for (const auto& roots : split())
        if (Error error = add_part(roots)) return error;
      parses_.clear();
      std::set<remark> remarks;
      if (Error error = make_images(jobs_, built_.unit.parts, settings_, remarks)) return error;
      for (const remark& each : remarks) show_remark(host_, each);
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
    for (const kernel_site& site : scan_.kernels)
      roots_.push_back(describe_site(site, scan_, built_.unit.id));
    roots_.emplace_back();

    bool sound = names_are_unique();
    for (device_code& code : parses_) {
      const bool is_optional = parses_.size() > 1 && &code == &parses_.front();
      for (std::size_t root = 0; root < roots_.size(); ++root) {
        std::optional<problem> found = is_optional ? std::nullopt : code.problems[root];
        for (Function* function : functions_of(code, root)) {
          if (!found) found = describe_root(*function, roots_[root]);
          if (!found && root != exports_root())
            found = fold_description(*function, roots_[root].kernel, host_, built_.host_symbols);
        }
        if (!found) continue;
        report(root == exports_root() ? *host_.begin() : *scan_.kernels[root].entry, *found);
        sound = false;
      }
      if (!sound) return false;
      erase_calls(*code.module, builtin::attribute);
      keep_places_for_remarks(*code.module);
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
    // A kernel that some device refuses, or that needs linking, must not hold back the others. And a part is
    // compiled for one size of sub-group.
    std::map<std::tuple<std::uint64_t, bool, std::vector<StringRef>, std::uint32_t>, std::size_t> open_parts;
    for (std::size_t root = 0; root < exports_root(); ++root) {
      if (!refusal(root).empty() || any_of(seq(targets_.size()), [&](std::size_t device) {
            return !refusal_by(device, root).empty();
          })) {
        parts.push_back({root});
        continue;
      }
      const std::uint32_t lanes = roots_[root].kernel.required_sub_group_size;
      const auto [open, is_new] =
          open_parts.try_emplace({roots_[root].required_aspects, parses_.front().problems[root].has_value(),
                                  imports_of(root), abi::is_narrow_sub_group_size(lanes) ? lanes : 0});
      if (is_new || parts[open->second].size() == most) {
        open->second = parts.size();
        parts.emplace_back();
      }
      parts[open->second].push_back(root);
    }
    if (!scan_.exports.empty()) parts.push_back({exports_root()});
    return parts;
  }

  [[nodiscard]] std::string refusal(std::size_t root) const {
    const bool is_narrow = abi::is_narrow_sub_group_size(roots_[root].kernel.required_sub_group_size);
    for (const device_code& code : parses_)
      for (Function* function : functions_of(code, root))
        if (std::string reason = refusal_of(*function, is_narrow); !reason.empty()) return reason;
    return {};
  }

  [[nodiscard]] std::string refusal_by(std::size_t device, std::size_t root) const {
    for (Function* function : functions_of(parses_[parse_of_target_[device]], root))
      if (std::string reason = targets_[device]->refusal(*function, root != exports_root()); !reason.empty())
        return reason;
    return {};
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

    part.narrow_sub_groups = abi::sub_group_size - 1;
    part.missing_images = refusal(roots.front());
    if (!part.missing_images.empty()) return Error::success();
    std::vector<std::unique_ptr<Module>> modules(parses_.size());
    for (const auto& [code, module] : zip(parses_, modules)) {
      if (const auto& unfit = code.problems[roots.front()]) {
        part.missing_images = "there is no CPU image, because its branch of the source is not device code";
        if (roots.size() == 1) part.missing_images += ": " + unfit->message;
        continue;
      }
      module = copy_reached(*code.module, functions_of(code, roots));
      for (const std::string& name : code.device_globals)
        if (GlobalVariable* variable = module->getNamedGlobal(name))
          if (Error error = reach_through_pointer(*variable, host_, built_)) return error;
      erase_calls(*module, builtin::refuse);
      part.narrow_sub_groups &= fold_sub_group_width(*module, part);
    }
    std::vector<std::shared_ptr<const std::string>> bitcodes(parses_.size());
    for (const auto& [module, bitcode] : zip(modules, bitcodes)) {
      if (!module) continue;
      add_unused_pointers(*module, part);
      bitcode = bitcode_of(*module);
    }
    const std::unique_ptr<Module>& with_host_triple = modules.front();
    for (const auto& [index, device] : enumerate(targets_)) {
      if (const std::string reason = refusal_by(index, roots.front()); !reason.empty()) {
        if (!StringRef(part.missing_images).contains(reason))
          part.missing_images += (part.missing_images.empty() ? "" : "; ") + reason;
        continue;
      }
      std::shared_ptr<const std::string> bitcode = bitcodes[parse_of_target_[index]];
      if (bitcode && settings_.makes_debug_form && device->macros().empty()) {
        if (Error error =
                debug::add_form(parses_.front(), roots, *with_host_triple, host_, built_, settings_))
          return error;
        bitcode = part.kernels.empty() ? bitcode_of(*with_host_triple) : nullptr;
      }
      if (bitcode) jobs_.push_back({built_.unit.parts.size() - 1, device.get(), bitcode});
    }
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
  const target_list targets_;
  std::vector<device_code> parses_;
  std::vector<std::size_t> parse_of_target_;
  std::vector<root_description> roots_;
  std::vector<image_job> jobs_;
  built_unit built_;
};

} // namespace

Expected<built_unit> build_unit(Module& host, const source_scan& scan, const source_facts& facts,
                                const options& settings) {
  return unit_builder(host, scan, settings).build(facts);
}

} // namespace sheaf::compiler
