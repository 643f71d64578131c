#include "compiler/parse_choice.hpp"

#include "compiler/device_parse.hpp"
#include "compiler/jobs.hpp"
#include "compiler/long_double.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Support/WithColor.h>

namespace sheaf::compiler {

using namespace llvm;

namespace {

bool is_host_instruction(const Instruction* instruction) {
  const auto* call = dyn_cast<CallInst>(instruction);
  return call && (call->isInlineAsm() || callee_name(*call).starts_with("llvm.x86."));
}

bool may_be_unfit_for_host_traits(const device_code& code, bool is_for_gpu) {
  return count_unfit(code) != 0 &&
         (any_of(all_instructions(*code.module), is_host_instruction) ||
          (is_for_gpu && any_of(*code.module, [](const Function& each) { return has_long_double(each); })));
}

void add_note(device_code& code, const std::string& note) {
  for (std::optional<problem>& found : code.problems)
    if (found) found->message += "\n  note: " + note;
}

class parse_chooser {
public:
  parse_chooser(Module& host, const source_scan& scan, const source_facts& facts, const options& settings)
      : host_(host), scan_(scan), facts_(facts), settings_(settings), tested_macros_(facts.tested_macros) {}

  Expected<chosen_parses> choose(const target_list& targets) {
    if (!facts_.doubt.empty())
      if (Error error = report_host_branch(facts_.doubt, severity::warning)) return error;
    if (!facts_.obstacle.empty())
      if (Error error = report_host_branch(facts_.obstacle, severity::error)) return error;

    // The parses that are certain to be needed run side by side.
    std::vector<const target*> parsed_for = plan_own_parses(targets, settings_.forces_device_parse);
    parse_ahead(parsed_for, can_parse() && tests(device_macro));
    const bool others_can_parse = any_of(targets, [](const auto& each) { return !each->macros().empty(); });
    auto first = code_with_host_triple(others_can_parse);
    if (!first) return first.takeError();
    if (can_parse() && tests(device_macro) && !any_own_parse_planned_) {
      parsed_for = plan_own_parses(targets, !suits_any_device(*first));
      parse_ahead(parsed_for, false);
    }
    if (!any_own_parse_planned_) errs() << messages_;

    if (Error error = instrument(*first)) return error;

    chosen_parses chosen;
    chosen.parses.push_back(std::move(*first));
    DenseMap<const target*, std::size_t> indices{{nullptr, 0}};
    for (const target* device : parsed_for) {
      if (indices.try_emplace(device, chosen.parses.size()).second) {
        messages_.clear();
        auto code = or_portable(parse(device, host_traits::kept), device);
        errs() << messages_;
        if (!code) return code.takeError();
        chosen.parses.push_back(std::move(*code));
      }
      chosen.index_by_target.push_back(indices[device]);
    }
    return chosen;
  }

private:
  [[nodiscard]] bool tests(StringRef macro) const { return is_contained(tested_macros_, macro); }
  [[nodiscard]] bool can_parse() const { return facts_.obstacle.empty() && !facts_.parse_arguments.empty(); }

  // The parse with the host's triple serves a device whose macros it never names, unless it was not device
  // code, or passes structs between files: objects of earlier releases do that in the device's own way.
  [[nodiscard]] bool suits_any_device(const device_code& code) const {
    return has_device_branches_ && count_unfit(code) == 0 && code.exports.empty() && code.imports.empty();
  }

  // For each target, the target whose parse it takes, or null for the one with the host's triple.
  std::vector<const target*> plan_own_parses(const target_list& targets, bool for_all) {
    const auto is_named = [&](const auto& device) {
      return any_of(device->macros(), [&](StringRef macro) { return tests(macro); });
    };
    // A device's own parse may take branches in which it meets the macros of others.
    for_all |= tests(device_macro) && any_of(targets, is_named);
    std::vector<const target*> plan;
    for (const auto& device : targets)
      plan.push_back(can_parse() && !device->macros().empty() && (for_all || is_named(device)) ? device.get()
                                                                                               : nullptr);
    const std::size_t own = plan.size() - count(plan, nullptr);
    any_own_parse_planned_ = own > 0;
    if (own < 2) return plan;

    std::vector<std::optional<std::string>> texts(plan.size());
    run_jobs(plan.size(), settings_.most_threads, [&](std::size_t index) {
      if (plan[index]) texts[index] = preprocess_as_device_code(facts_, *plan[index]);
    });
    // The same tokens give the same code only in the same calling convention.
    for (std::size_t index = 0; index < plan.size(); ++index)
      for (std::size_t earlier = 0; texts[index] && earlier < index; ++earlier)
        if (texts[earlier] == texts[index] &&
            plan[earlier]->device_library() == plan[index]->device_library())
          plan[index] = plan[earlier];
    return plan;
  }

  void parse_ahead(ArrayRef<const target*> plan, bool with_host_triple) {
    SmallSetVector<const target*, 4> devices(plan.begin(), plan.end());
    if (with_host_triple)
      devices.insert(nullptr);
    else
      devices.remove(nullptr);
    std::vector<parsed_source> results(devices.size());
    run_jobs(devices.size(), settings_.most_threads, [&](std::size_t index) {
      results[index] = parse_as_device_code(facts_, devices[index], host_traits::kept);
    });
    for (const auto& [device, result] : zip(devices, results)) parsed_ahead_[device] = std::move(result);
  }

  Expected<device_code> code_with_host_triple(bool others_can_parse) {
    const auto from_host = [&] {
      return make_device_code(host_, scan_, scan_, nullptr, layout_check::closure, settings_);
    };
    if (!can_parse()) return from_host();
    if (!tests(device_macro)) {
      auto code = or_portable(from_host(), nullptr);
      messages_.clear(); // the host has given them
      return code;
    }
    auto code = or_portable(parse(nullptr, host_traits::kept), nullptr);
    has_device_branches_ = static_cast<bool>(code);
    if (code || !others_can_parse) return code;

    // Code under the device's macro is often meant for GPUs alone.
    const std::string reason = toString(code.takeError());
    const StringRef first_error = StringRef(reason).split("error: ").second.split('\n').first;
    if (Error error = report_host_branch("on the CPU the file does not compile with " + device_macro + " (" +
                                             (first_error.empty() ? reason : first_error) + ")",
                                         severity::warning))
      return error;
    return or_portable(from_host(), nullptr);
  }

  Expected<device_code> parse(const target* device, host_traits traits) {
    const parsed_source parsed = traits == host_traits::kept ? std::move(parsed_ahead_[device])
                                                             : parse_as_device_code(facts_, device, traits);
    if (!parsed.error.empty()) return failure(parsed.error);
    if (messages_.empty()) messages_ = parsed.messages;
    auto module = parseBitcodeFile(MemoryBufferRef(parsed.bitcode, "device code"), host_.getContext());
    if (!module) return module.takeError();
    // A device's own parse has its macros from the command line.
    if (const source_facts seen = take_source_facts(**module); !device)
      for (const std::string& macro : seen.tested_macros)
        if (macro != device_macro) tested_macros_.push_back(macro);
    auto code = make_device_code(
        **module, scan_source(**module), scan_, device,
        traits == host_traits::dropped ? layout_check::all_data : layout_check::closure, settings_);
    if (code && !device && settings_.makes_debug_form) {
      code->parsed = std::move(*module);
      code->lacks_host_traits = traits == host_traits::dropped;
    }
    return code;
  }

  // A device parse has no instrumentation, as other devices may share it. So the debug form takes one more.
  Error instrument(device_code& code) const {
    if (!code.parsed || facts_.instrumented_arguments.empty()) return Error::success();
    source_facts facts = facts_;
    facts.parse_arguments = facts.instrumented_arguments;
    const parsed_source parsed = parse_as_device_code(
        facts, nullptr, code.lacks_host_traits ? host_traits::dropped : host_traits::kept);
    if (!parsed.error.empty()) return failure(parsed.error);
    auto module = parseBitcodeFile(MemoryBufferRef(parsed.bitcode, "device code"), host_.getContext());
    return module ? replace_source(code, std::move(*module), scan_) : module.takeError();
  }

  // A library that sees __SSE2__ puts the host's intrinsics into kernels, and code for GPUs may compute in
  // long double. If that may be what is wrong with `first`, this parses without the host's traits.
  Expected<device_code> or_portable(Expected<device_code> first, const target* device) {
    if (first && !may_be_unfit_for_host_traits(*first, device != nullptr)) return first;
    auto second = parse(device, host_traits::dropped);
    // A mismatch says more than the intrinsics that led to it.
    if (second && (!first || count_unfit(*second) < count_unfit(*first))) {
      std::swap(first, second);
    } else if (!second && second.errorIsA<layout_mismatch>()) {
      if (!first)
        std::swap(first, second);
      else
        add_note(*first, toString(second.takeError()));
    }
    if (!second) consumeError(second.takeError());
    return first;
  }

  // -Werror leaves this a warning, as the build may well be right.
  Error report_host_branch(const Twine& reason, severity by_default) const {
    const std::string text = (reason + ", so kernels run the host's branches").str();
    const severity level = severity_of(host_branch_warning, by_default, settings_);
    if (level == severity::error)
      return failure(reason + "; -Wno-error=" + host_branch_warning +
                     " lets kernels run the host's branches");
    if (level == severity::warning)
      WithColor::warning(errs(), host_.getSourceFileName()) << text << " [-W" << host_branch_warning << "]\n";
    return Error::success();
  }

  Module& host_;
  const source_scan& scan_;
  const source_facts& facts_;
  const options& settings_;
  std::vector<std::string> tested_macros_; // in the host's parse, or in a device parse with the host's triple
  DenseMap<const target*, parsed_source> parsed_ahead_;
  std::string messages_; // of the parses for one device
  bool has_device_branches_ = false, any_own_parse_planned_ = false;
};

} // namespace

Expected<chosen_parses> choose_parses(Module& host, const source_scan& scan, const source_facts& facts,
                                      const target_list& targets, const options& settings) {
  return parse_chooser(host, scan, facts, settings).choose(targets);
}

} // namespace sheaf::compiler
