#include "compiler/parse_choice.hpp"

#include "compiler/device_parse.hpp"

#include <llvm/Support/WithColor.h>

namespace sheaf::compiler {

using namespace llvm;

namespace {

std::ptrdiff_t count_unfit(const device_code& code) {
  return count_if(code.problems, [](const std::optional<problem>& found) { return found.has_value(); });
}

bool is_unfit_for_host_instructions(const device_code& code) {
  return count_unfit(code) != 0 && any_of(all_instructions(*code.module), [](const Instruction* instruction) {
           const auto* call = dyn_cast<CallInst>(instruction);
           return call && (call->isInlineAsm() || callee_name(*call).starts_with("llvm.x86."));
         });
}

void add_note(device_code& code, const std::string& note) {
  for (std::optional<problem>& found : code.problems)
    if (found) found->message += "\n  note: " + note;
}

class parse_chooser {
public:
  parse_chooser(Module& host, const source_scan& scan, const source_facts& facts, const options& settings)
      : host_(host), scan_(scan), facts_(facts), settings_(settings) {}

  Expected<chosen_parses> choose(const target_list& targets) {
    const bool any_own_parse = any_of(targets, [&](const auto& each) { return wants_own_parse(*each); });
    if (!facts_.doubt.empty())
      if (Error error = report_host_branch(facts_.doubt, severity::warning)) return error;
    if (!facts_.obstacle.empty())
      if (Error error = report_host_branch(facts_.obstacle, severity::error)) return error;

    chosen_parses chosen;
    auto first = code_with_host_triple(any_own_parse);
    if (!first) return first.takeError();
    chosen.parses.push_back(std::move(*first));
    for (const auto& each : targets) {
      chosen.index_by_target.push_back(wants_own_parse(*each) ? chosen.parses.size() : 0);
      if (!wants_own_parse(*each)) continue;
      auto code = or_portable(parse(each.get(), vector_macros::as_on_host, true), each.get(), true);
      if (!code) return code.takeError();
      chosen.parses.push_back(std::move(*code));
    }
    return chosen;
  }

private:
  [[nodiscard]] bool tests(StringRef macro) const { return is_contained(facts_.tested_macros, macro); }
  [[nodiscard]] bool can_parse() const { return facts_.obstacle.empty() && !facts_.parse_arguments.empty(); }

  [[nodiscard]] bool wants_own_parse(const target& device) const {
    return can_parse() && !device.macros().empty() &&
           (tests(device_macro) || any_of(device.macros(), [&](StringRef macro) { return tests(macro); }));
  }

  Expected<device_code> code_with_host_triple(bool others_have_parses) {
    const auto from_host = [&] {
      return make_device_code(host_, scan_, scan_, nullptr, layout_check::closure);
    };
    if (!can_parse()) return from_host();
    if (!tests(device_macro)) return or_portable(from_host(), nullptr, false);
    const bool shows_warnings = !others_have_parses;
    auto code =
        or_portable(parse(nullptr, vector_macros::as_on_host, shows_warnings), nullptr, shows_warnings);
    if (code || !others_have_parses) return code;

    // Code under the device's macro is often meant for GPUs alone.
    const std::string reason = toString(code.takeError());
    const StringRef first_error = StringRef(reason).split("error: ").second.split('\n').first;
    if (Error error = report_host_branch("on the CPU the file does not compile with " + device_macro + " (" +
                                             (first_error.empty() ? reason : first_error) + ")",
                                         severity::warning))
      return error;
    return or_portable(from_host(), nullptr, false);
  }

  Expected<device_code> parse(const target* device, vector_macros macros, bool shows_warnings) {
    auto parsed = parse_as_device_code(host_.getContext(), facts_, device, macros);
    if (!parsed) return parsed.takeError();
    if (shows_warnings) errs() << parsed->messages;
    return make_device_code(*parsed->module, scan_source(*parsed->module), scan_, device,
                            macros == vector_macros::undefined ? layout_check::all_data
                                                               : layout_check::closure);
  }

  // A library that sees __SSE2__ puts the host's intrinsics into kernels. If that may be what is wrong with
  // `first`, this tries its portable branches.
  Expected<device_code> or_portable(Expected<device_code> first, const target* device, bool shows_warnings) {
    if (first && !is_unfit_for_host_instructions(*first)) return first;
    auto second = parse(device, vector_macros::undefined, shows_warnings && !first);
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
};

} // namespace

Expected<chosen_parses> choose_parses(Module& host, const source_scan& scan, const source_facts& facts,
                                      const target_list& targets, const options& settings) {
  return parse_chooser(host, scan, facts, settings).choose(targets);
}

} // namespace sheaf::compiler
