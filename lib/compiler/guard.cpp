#include "compiler/guard.hpp"

#include "compiler/real_groups.hpp"
#include "container/names.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/TimeProfiler.h>

namespace sheaf::compiler {

using namespace llvm;

namespace {

// Keeps the first error, and Sheaf's remarks. LLVM prints anything else.
struct error_collector final : DiagnosticHandler {
  error_collector(std::string& first, std::vector<remark>& remarks) : first(first), remarks(remarks) {}

  bool handleDiagnostics(const DiagnosticInfo& info) override {
    if (auto made = remark_in(info)) {
      remarks.push_back(std::move(*made));
      return true;
    }
    if (info.getSeverity() != DS_Error) return false;
    if (!first.empty()) return true;
    raw_string_ostream stream(first);
    DiagnosticPrinterRawOStream printer(stream);
    if (const auto* unsupported = dyn_cast<DiagnosticInfoUnsupported>(&info))
      stream << unsupported->getMessage();
    else
      info.print(printer);
    return true;
  }

  std::string& first;
  std::vector<remark>& remarks;
};

thread_local std::string fatal_reason;

void leave_on_fatal_error(void* /*data*/, const char* text, bool /*wants_report*/) {
  fatal_reason = "LLVM gave up: " + std::string(text);
  CrashRecoveryContext::GetCurrent()->HandleExit(EXIT_FAILURE);
}

Error compile_without(ArrayRef<container::kernel> left_out, StringRef bitcode, LLVMContext& context,
                      container::part& part, const target& device) {
  auto module = parseBitcodeFile(MemoryBufferRef(bitcode, "sheaf"), context);
  if (!module) return module.takeError();
  for (const container::kernel& kernel : left_out) (*module)->getFunction(kernel.symbol)->eraseFromParent();
  return compile_with_real_groups(**module, part, device);
}

// Returns why it failed, or nothing. `left_out` are kernels of the module that are not in the part.
std::string attempt(StringRef bitcode, container::part& part, ArrayRef<container::kernel> left_out,
                    const target& device, std::vector<remark>& remarks) {
  std::string reason;
  auto context = std::make_unique<LLVMContext>();
  context->setDiscardValueNames(true);
  context->setDiagnosticHandler(std::make_unique<error_collector>(reason, remarks));
  fatal_reason.clear();
  const bool ended = CrashRecoveryContext().RunSafely([&] {
    if (std::string message = toString(compile_without(left_out, bitcode, *context, part, device));
        reason.empty())
      reason = std::move(message);
  });
  if (ended) return reason;

  // Half-changed code cannot be destroyed safely.
  [[maybe_unused]] const LLVMContext* abandoned = context.release();
  return !fatal_reason.empty() ? fatal_reason : reason.empty() ? "LLVM crashed" : reason;
}

std::string quoted_name(const container::kernel& kernel) {
  // The name of a kernel that is private to its file ends in a dot and the unit's id.
  return "'" + container::kernel_type_in(demangle(StringRef(kernel.kernel_name).split('.').first)) + "'";
}

} // namespace

// Clang's handler would end the process. It cannot be put back, but LLVM's own reports as much.
crash_guard::crash_guard() {
  remove_fatal_error_handler();
  install_fatal_error_handler(leave_on_fatal_error);
  CrashRecoveryContext::Enable();
}

crash_guard::~crash_guard() { remove_fatal_error_handler(); }

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): it needs the guard's handler
Error crash_guard::compile(StringRef bitcode, container::part& part, const target& device,
                           std::vector<remark>& remarks) const {
  const TimeTraceScope traced("Sheaf: compile for " + device.name());
  std::string reason = attempt(bitcode, part, {}, device, remarks);
  if (reason.empty()) return Error::success();
  const std::string verdict = " cannot be compiled for " + device.name() + ": ";
  if (part.kernels.empty()) {
    const auto readable = [](const std::string& name) { return "'" + demangle(name) + "'"; };
    return failure("the SYCL_EXTERNAL code of " + join(to_vector(map_range(part.exports, readable)), ", ") +
                   verdict + reason);
  }

  const auto attempt_only = [&](ArrayRef<container::kernel> kernels) {
    container::part trial = part;
    trial.kernels = kernels;
    std::vector<container::kernel> others(ArrayRef(part.kernels).begin(), kernels.begin());
    others.insert(others.end(), kernels.end(), ArrayRef(part.kernels).end());
    return attempt(bitcode, trial, others, device, remarks);
  };
  ArrayRef<container::kernel> suspects = part.kernels;
  // A wrong flag or a missing tool is no kernel's fault.
  if (!attempt_only(suspects.take_front(0)).empty()) return failure(reason);
  for (bool narrowed = true; narrowed && suspects.size() > 1;) {
    narrowed = false;
    const std::size_t middle = suspects.size() / 2;
    for (const auto half : {suspects.take_front(middle), suspects.drop_front(middle)})
      if (std::string found = attempt_only(half); !found.empty()) {
        reason = std::move(found);
        suspects = half;
        narrowed = true;
        break;
      }
  }
  return failure((suspects.size() == 1 ? "kernel " : "together, the kernels ") +
                 join(to_vector(map_range(suspects, quoted_name)), ", ") + verdict + reason);
}

} // namespace sheaf::compiler
