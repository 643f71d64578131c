// The LLVM half of the plugin: one pass, at the very start of the host's pipeline.
#include "compiler/debug/coverage.hpp"
#include "compiler/embed.hpp"
#include "compiler/host_flags.hpp"
#include "compiler/optimisations.hpp"
#include "compiler/pipeline.hpp"

#include <llvm/Passes/PassBuilder.h>
#if __has_include(<llvm/Plugins/PassPlugin.h>)
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

namespace sheaf::compiler {
namespace {

struct device_code_pass : llvm::PassInfoMixin<device_code_pass> {
  static bool isRequired() { return true; } // NOLINT(readability-identifier-naming)

  static llvm::PreservedAnalyses run(llvm::Module& host, llvm::ModuleAnalysisManager& /*analyses*/) {
    // Saved IR that is compiled again has its images already.
    if (host.getNamedGlobal("sheaf.container")) return llvm::PreservedAnalyses::all();

    if (const auto wrong = check_optimisation_names()) host.getContext().emitError(*wrong);
    const source_facts facts = take_source_facts(host);
    options settings = read_options();
    settings.fast_math = facts.fast_math;
    settings.heeds_noinline = !facts.marks_all_noinline;
    settings.makes_debug_form =
        settings.checks_kernels || (facts.asks_for_debug_form && !settings.optimises_kernels);
    const source_scan scan = scan_source(host);
    auto built = build_unit(host, scan, facts, settings);
    if (!built) {
      host.getContext().emitError(llvm::toString(built.takeError()));
      return llvm::PreservedAnalyses::none();
    }
    embed(host, *built, settings.compression_level);
    // Even at -O0 the host has no use for code that only kernels reach.
    if (!scan.kernels.empty() || !scan.callables.empty())
      debug::keep_coverage_names(host, [&] { run_passes(host, nullptr, "globaldce"); });
    if (facts.keeps_host_loops_rolled) keep_host_loops_rolled(host);
    return llvm::PreservedAnalyses::none();
  }
};

} // namespace
} // namespace sheaf::compiler

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "sheaf", SHEAF_VERSION, [](llvm::PassBuilder& pipeline) {
            pipeline.registerPipelineStartEPCallback(
                [](llvm::ModulePassManager& passes, llvm::OptimizationLevel) {
                  passes.addPass(sheaf::compiler::device_code_pass());
                });
          }};
}
