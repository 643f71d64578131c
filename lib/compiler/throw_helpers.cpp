#include "compiler/throw_helpers.hpp"

#include "compiler/builtins.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Transforms/Utils/Local.h>

namespace sheaf::compiler {

using namespace llvm;

namespace {

// "domain_error" for std::__throw_domain_error, and empty for any other kind of function.
std::string exception_of(StringRef symbol) {
  if (!symbol.contains("__throw_")) return {};
  const std::string whole = demangle(symbol);
  const StringRef name = StringRef(whole).split('(').first;
  if (!name.starts_with("std::")) return {};
  return name.rsplit("::__throw_").second.split('[').first.str();
}

void fail_assertion_at(CallInst& call, const std::string& exception) {
  StringRef what;
  if (call.arg_size() > 0) getConstantStringInfo(call.getArgOperand(0)->stripPointerCasts(), what);
  builder build(&call);
  fail_assertion(build, "no " + exception + (what.empty() ? "" : ": ") + what.str());
  changeToUnreachable(&call);
}

} // namespace

void fail_assertion(builder& build, StringRef expectation) {
  const DILocation* place = build.getCurrentDebugLocation().get();
  call_by_name(build, assert_function, build.getVoidTy(),
               {build.CreateGlobalString(expectation),
                build.CreateGlobalString(place ? place->getFilename() : ""),
                build.getInt32(place ? place->getLine() : 0),
                build.CreateGlobalString(place ? place->getScope()->getSubprogram()->getName() : "")})
      ->setDoesNotReturn();
}

bool is_throw_helper(StringRef symbol) { return !exception_of(symbol).empty(); }

void assert_instead_of_throwing(Module& module) {
  for (Function& helper : module) {
    const std::string exception = exception_of(helper.getName());
    if (exception.empty()) continue;
    // Ending a block at one call may erase another.
    for (const WeakVH& user : SmallVector<WeakVH>(helper.users()))
      if (auto* call = dyn_cast_or_null<CallInst>(user); call && call->getCalledOperand() == &helper)
        fail_assertion_at(*call, exception);
  }
}

} // namespace sheaf::compiler
