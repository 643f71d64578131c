#include "compiler/cpu/wide/levels.hpp"

#include "compiler/cpu/wide/lanes.hpp"
#include "compiler/pipeline.hpp"

namespace sheaf::compiler::cpu::wide {

using namespace llvm;

namespace {

constexpr StringLiteral has_wide_code = "sheaf-has-wide-code";

} // namespace

vector_level vector_level_of(StringRef architecture) {
  if (architecture == "x86-64-v4") return vector_level::avx512;
  return architecture == "x86-64-v3" ? vector_level::avx2 : vector_level::none;
}

void choose_code_for(Module& module, vector_level level) {
  Function* query = module.getFunction(vectors_query);
  if (!query) return;
  SmallPtrSet<Function*, 8> callers;
  replace_calls(module, vectors_query, [&](builder& build, CallInst& call) {
    callers.insert(call.getFunction());
    return build.getInt1(level != vector_level::none);
  });
  for (Function& caller : module) {
    if (!callers.contains(&caller)) continue;
    run_passes(caller, nullptr, "sccp,instsimplify,simplifycfg");
    if (level != vector_level::none)
      for (Function* reached : reached_functions(caller)) reached->addFnAttr(has_wide_code);
  }
  run_passes(module, nullptr, "globaldce");
}

void lower_vectors_for(Module& module, vector_level level) {
  for (Function& function : module) {
    if (!function.hasFnAttribute(has_wide_code)) continue;
    lower_masked_accesses(function, level);
    if (level == vector_level::avx2) keep_masks_as_elements(function);
  }
}

} // namespace sheaf::compiler::cpu::wide
