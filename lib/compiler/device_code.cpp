#include "compiler/device_code.hpp"

#include "compiler/device_library.hpp"
#include "compiler/kernel_size.hpp"
#include "compiler/lift.hpp"
#include "compiler/optimisations.hpp"

#include <llvm/Demangle/Demangle.h>

#include <map>

namespace sheaf::compiler {

using namespace llvm;

namespace {

Error compare_layouts(const kernel_site& kernel, const kernel_site& twin, layout_check layouts) {
  const StringRef portable_advice =
      "; its kernels reach the host's vector instructions or compute in 'long double', so it is parsed "
      "without "
      "__SSE2__, __AVX__, their kin and the host's 'long double', and no layout may depend on those";
  if (twin.argument_size != kernel.argument_size || twin.argument_alignment != kernel.argument_alignment ||
      twin.fingerprint.layout != kernel.fingerprint.layout)
    return make_error<layout_mismatch>(
        "the closure of kernel '" + readable_name(kernel) + "' has one layout on the host (" +
        Twine(kernel.argument_size) + " bytes) and another on the device (" + Twine(twin.argument_size) +
        " bytes)" +
        (layouts == layout_check::all_data
             ? portable_advice
             : "; it must capture the same values whether or not __SYCL_DEVICE_ONLY__ is defined"));
  if (layouts == layout_check::all_data && twin.fingerprint.data_layout != kernel.fingerprint.data_layout)
    return make_error<layout_mismatch>(
        "kernel '" + readable_name(kernel) +
        "' points to data with one layout on the host and another on the device" + portable_advice);
  return Error::success();
}

// For each of the host's kernels, the same kernel in `parsed`. Nothing is left to the order of emission,
// which host-only code changes.
Expected<std::vector<kernel_site>> pair_kernels(const source_scan& parsed, const source_scan& host,
                                                layout_check layouts) {
  std::map<std::uint64_t, std::vector<const kernel_site*>> by_place;
  for (const kernel_site& kernel : parsed.kernels) by_place[kernel.fingerprint.place].push_back(&kernel);
  std::map<std::uint64_t, unsigned> host_kernels_at;
  for (const kernel_site& kernel : host.kernels) ++host_kernels_at[kernel.fingerprint.place];

  std::vector<kernel_site> twins;
  SmallPtrSet<const kernel_site*, 16> taken;
  for (const kernel_site& kernel : host.kernels) {
    std::vector<const kernel_site*> candidates = by_place[kernel.fingerprint.place];
    if (candidates.size() > 1 || host_kernels_at[kernel.fingerprint.place] > 1)
      erase_if(candidates, [&](const kernel_site* each) {
        return each->fingerprint.instance != kernel.fingerprint.instance;
      });
    if (candidates.empty())
      return failure("kernel '" + readable_name(kernel) +
                     "' exists on the host only; a kernel must also be defined when __SYCL_DEVICE_ONLY__ is");
    if (candidates.size() > 1 || !taken.insert(candidates.front()).second)
      return failure("kernel '" + readable_name(kernel) +
                     "' cannot be told from another at the same place in the source; give each a name");
    if (Error error = compare_layouts(kernel, *candidates.front(), layouts)) return error;
    twins.push_back(*candidates.front());
  }
  return twins;
}

using root_check = function_ref<std::optional<problem>(Function& root, const std::string& subject)>;

std::optional<problem> check_kernel(Function& entry, const kernel_site& site, root_check check) {
  const std::string subject = "kernel '" + readable_name(site) + "'";
  if (site.argument_size > abi::max_argument_size)
    return problem{subject + " captures " + std::to_string(site.argument_size) + " bytes; the limit is " +
                       std::to_string(abi::max_argument_size),
                   {}};
  if (site.argument_alignment > abi::max_argument_alignment)
    return problem{subject + " captures a value aligned to " + std::to_string(site.argument_alignment) +
                       " bytes; the limit is " + std::to_string(abi::max_argument_alignment),
                   {}};
  return check(entry, subject);
}

Expected<device_code> lift_and_check(const Module& parsed, const source_scan& parsed_scan,
                                     const source_scan& host_scan, const target* parsed_for,
                                     inlining_rules rules) {
  auto module =
      lift(parsed, parsed_scan, parsed_for ? parsed_for->device_library() : host_device_library(), rules);
  if (!module) return module.takeError();

  const auto check = [&](Function& root, const std::string& subject) {
    auto found = check_device_code(root, subject, parsed_scan, parsed_for != nullptr);
    return found ? found : check_size(root, subject, rules.size_limit);
  };
  device_code code;
  code.module = std::move(*module);
  code.scan = parsed_scan;
  // A lambda's name in one parse may be another lambda's in the next.
  for (const kernel_site& kernel : parsed_scan.kernels)
    code.kernels.push_back(code.module->getFunction(kernel.entry->getName()));
  for (Function* entry : code.kernels) entry->setName("");
  for (auto [entry, site] : zip(code.kernels, host_scan.kernels)) {
    entry->setName(site.entry->getName());
    code.problems.push_back(check_kernel(*entry, site, check));
    if (code.problems.back()) entry = nullptr;
  }

  std::optional<problem>& export_problem = code.problems.emplace_back();
  for (const Function* original : parsed_scan.exports) {
    code.exports.push_back(code.module->getFunction(original->getName()));
    if (!export_problem)
      export_problem =
          check(*code.exports.back(), "SYCL_EXTERNAL function '" + demangle(original->getName()) + "'");
  }
  if (export_problem) code.exports.clear();
  for (const Function* import : parsed_scan.imports) code.imports.push_back(import->getName().str());
  for (const GlobalVariable* global : parsed_scan.device_globals)
    code.device_globals.push_back(global->getName().str());
  return code;
}

} // namespace

Error replace_source(device_code& code, std::unique_ptr<Module> parsed, const source_scan& host_scan) {
  code.scan = scan_source(*parsed);
  code.parsed = std::move(parsed);
  auto twins = pair_kernels(code.scan, host_scan, layout_check::closure);
  if (!twins) return twins.takeError();
  code.scan.kernels = std::move(*twins);
  return Error::success();
}

std::ptrdiff_t count_unfit(const device_code& code) {
  return count_if(code.problems, [](const std::optional<problem>& found) { return found.has_value(); });
}

Expected<device_code> make_device_code(const Module& parsed, source_scan parsed_scan,
                                       const source_scan& host_scan, const target* parsed_for,
                                       layout_check layouts, const options& settings) {
  if (parsed_scan.module != host_scan.module) {
    auto twins = pair_kernels(parsed_scan, host_scan, layouts);
    if (!twins) return twins.takeError();
    parsed_scan.kernels = std::move(*twins);
  }
  inlining_rules rules{is_enabled(optimisation::calls), settings.heeds_noinline, settings.kernel_size_limit};
  auto code = lift_and_check(parsed, parsed_scan, host_scan, parsed_for, rules);
  if (!code || count_unfit(*code) == 0 || !has_kept_calls(*code->module)) return code;

  // What a kept function may not do may lie in a branch that its callers' constants rule out.
  rules.keeps_calls = false;
  auto inlined = lift_and_check(parsed, parsed_scan, host_scan, parsed_for, rules);
  if (!inlined || count_unfit(*inlined) < count_unfit(*code)) return inlined;
  return code;
}

} // namespace sheaf::compiler
