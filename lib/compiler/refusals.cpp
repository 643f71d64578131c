#include "compiler/refusals.hpp"

#include "compiler/builtins.hpp"

#include <llvm/Analysis/ValueTracking.h>

namespace sheaf::compiler {

using namespace llvm;

std::string refusal_of(Function& root, bool has_narrow_sub_groups) {
  if (!root.getParent()->getFunction(builtin::refuse)) return {};
  for (Function* function : reached_functions(root))
    for (const CallInst* call : calls_to(*function, builtin::refuse)) {
      if (constant_argument(*call, 1) == 1U && !has_narrow_sub_groups) continue;
      StringRef reason;
      return getConstantStringInfo(call->getArgOperand(0), reason)
                 ? reason.str()
                 : "it uses a feature that the device lacks";
    }
  return {};
}

} // namespace sheaf::compiler
