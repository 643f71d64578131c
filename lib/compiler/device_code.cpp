#include "compiler/device_code.hpp"

#include "compiler/lift.hpp"

#include <llvm/Demangle/Demangle.h>

#include <deque>
#include <map>

namespace sheaf::compiler {

using namespace llvm;

namespace {

// Kernels from one place, such as a macro, pair up in the order of their appearance.
Expected<std::vector<const kernel_site*>> pair_kernels(const source_scan& parsed, const source_scan& host) {
  std::map<std::uint64_t, std::deque<const kernel_site*>> by_place;
  for (const kernel_site& kernel : parsed.kernels) by_place[kernel.fingerprint.place].push_back(&kernel);

  std::vector<const kernel_site*> twins;
  for (const kernel_site& kernel : host.kernels) {
    auto& candidates = by_place[kernel.fingerprint.place];
    if (candidates.empty())
      return failure("kernel '" + readable_name(kernel) +
                     "' exists on the host only; a kernel must also be defined when __SYCL_DEVICE_ONLY__ is");
    const kernel_site& twin = *candidates.front();
    candidates.pop_front();
    if (twin.argument_size != kernel.argument_size || twin.argument_alignment != kernel.argument_alignment ||
        twin.fingerprint.layout != kernel.fingerprint.layout)
      return failure(
          "the closure of kernel '" + readable_name(kernel) + "' has one layout on the host (" +
          Twine(kernel.argument_size) + " bytes) and another on the device (" + Twine(twin.argument_size) +
          " bytes); it must capture the same values whether or not __SYCL_DEVICE_ONLY__ is defined");
    twins.push_back(&twin);
  }
  return twins;
}

std::optional<problem> check_kernel(Function& entry, const kernel_site& site, const source_scan& scan) {
  const std::string subject = "kernel '" + readable_name(site) + "'";
  if (site.argument_size > abi::max_argument_size)
    return problem{subject + " captures " + std::to_string(site.argument_size) + " bytes; the limit is " +
                       std::to_string(abi::max_argument_size),
                   {}};
  if (site.argument_alignment > abi::max_argument_alignment)
    return problem{subject + " captures a value aligned to " + std::to_string(site.argument_alignment) +
                       " bytes; the limit is " + std::to_string(abi::max_argument_alignment),
                   {}};
  return check_device_code(entry, subject, scan);
}

} // namespace

Expected<device_code> make_device_code(const Module& parsed, const source_scan& parsed_scan,
                                       const source_scan& host_scan) {
  auto twins = pair_kernels(parsed_scan, host_scan);
  if (!twins) return twins.takeError();
  auto module = lift(parsed, parsed_scan);
  if (!module) return module.takeError();

  device_code code;
  code.module = std::move(*module);
  for (const kernel_site* twin : *twins)
    code.kernels.push_back(code.module->getFunction(twin->entry->getName()));
  // A lambda's name in one parse may be another lambda's in the next.
  for (const kernel_site& kernel : parsed_scan.kernels)
    code.module->getFunction(kernel.entry->getName())->setName("");
  for (auto [entry, site] : zip(code.kernels, host_scan.kernels)) {
    entry->setName(site.entry->getName());
    code.problems.push_back(check_kernel(*entry, site, parsed_scan));
    if (code.problems.back()) entry = nullptr;
  }

  std::optional<problem>& export_problem = code.problems.emplace_back();
  for (const Function* original : parsed_scan.exports) {
    code.exports.push_back(code.module->getFunction(original->getName()));
    if (!export_problem)
      export_problem =
          check_device_code(*code.exports.back(),
                            "SYCL_EXTERNAL function '" + demangle(original->getName()) + "'", parsed_scan);
  }
  if (export_problem) code.exports.clear();
  for (const Function* import : parsed_scan.imports) code.imports.push_back(import->getName().str());
  for (const GlobalVariable* global : parsed_scan.device_globals)
    code.device_globals.push_back(global->getName().str());
  return code;
}

} // namespace sheaf::compiler
