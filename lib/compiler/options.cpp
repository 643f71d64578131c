#include "compiler/options.hpp"

#include <llvm/Support/CommandLine.h>

namespace sheaf::compiler {
namespace {

namespace cl = llvm::cl;

cl::opt<split_mode> split_flag("sheaf-split", cl::init(split_mode::automatic),
                               cl::desc("Which kernels share an image"),
                               cl::values(clEnumValN(split_mode::automatic, "auto", "A few"),
                                          clEnumValN(split_mode::per_kernel, "per_kernel", "None"),
                                          clEnumValN(split_mode::per_source, "per_source", "A file's"),
                                          clEnumValN(split_mode::off, "off", "As many as can")));
cl::opt<int> compress_flag("sheaf-compress", cl::desc("zstd level for images"));
cl::list<std::string> attach_flag("sheaf-attach", cl::desc("A prebuilt device binary to embed"));
cl::opt<std::string> unit_name_flag("sheaf-unit-name", cl::desc("The unit id of attached files"));
cl::opt<bool> fuse_flag("sheaf-fuse", cl::init(true), cl::desc("Fuse multiply-add across GPU statements"));
cl::list<std::string> disable_flag("sheaf-disable", cl::CommaSeparated,
                                   cl::desc("Optimisations to turn off"));
cl::opt<bool> device_parse_flag("sheaf-device-parse",
                                cl::desc("Parse as device code, whatever the file tests"));
cl::list<std::string> warning_flag("sheaf-warning", cl::desc("A -W flag that names one of Sheaf's warnings"));
cl::opt<std::uint64_t> size_flag("sheaf-max-kernel-size", cl::init(500000), cl::desc("In instructions"));
cl::opt<unsigned> jobs_flag("sheaf-jobs", cl::init(8), cl::desc("The most threads for one file"));
cl::opt<bool> check_flag("sheaf-check", cl::desc("Check CPU kernels while they run"));
cl::opt<bool> optimise_flag("sheaf-optimise-kernels", cl::desc("No host flag gives kernels a debug form"));
cl::opt<bool> debug_lockstep_flag("sheaf-debug-lockstep", cl::init(true),
                                  cl::desc("Lanes of a debug form see each other's stores"));

} // namespace

options read_options() {
  return {.split = split_flag,
          .compression_level =
              compress_flag.getNumOccurrences() > 0 ? std::optional<int>(compress_flag) : std::nullopt,
          .attached_files = attach_flag,
          .unit_name = unit_name_flag,
          .fuse_multiply_add = fuse_flag,
          .disabled_optimisations = disable_flag,
          .forces_device_parse = device_parse_flag,
          .warning_flags = warning_flag,
          .kernel_size_limit = size_flag,
          .most_threads = jobs_flag,
          .checks_kernels = check_flag,
          .optimises_kernels = optimise_flag,
          .keeps_lockstep = debug_lockstep_flag};
}

severity severity_of(llvm::StringRef warning, severity by_default, const options& settings) {
  severity chosen = by_default;
  for (llvm::StringRef flag : settings.warning_flags) {
    if (!flag.consume_back(warning)) continue;
    if (flag == "no-")
      chosen = severity::ignored;
    else if (flag == "error=")
      chosen = severity::error;
    else if (flag == "no-error=")
      chosen = std::min(chosen, severity::warning);
    else if (chosen == severity::ignored)
      chosen = by_default;
  }
  return chosen;
}

} // namespace sheaf::compiler
