#include "compiler/device_library.hpp"

#include "compiler/builtins.hpp"

#include <llvm/Bitcode/BitcodeReader.h>

extern const std::string_view sheaf_host_bitcode; // made by sheaf_add_bitcode

namespace sheaf::compiler {

using namespace llvm;

StringRef host_device_library() { return sheaf_host_bitcode; }

Error link_device_library(Module& module, StringRef bitcode) {
  // Variadic, so beyond what the library can forward.
  replace_calls(module, "__printf_chk", [&](builder& build, CallInst& call) {
    const SmallVector<Value*> arguments(drop_begin(call.args()));
    auto* type = FunctionType::get(call.getType(), build.getPtrTy(), true);
    return build.CreateCall(module.getOrInsertFunction(printf_function, type), arguments);
  });

  auto library = getLazyBitcodeModule(MemoryBufferRef(bitcode, "device library"), module.getContext());
  if (!library) return library.takeError();
  return link_needed(module, std::move(*library));
}

Expected<SmallVector<GlobalValue*>> link_bfloat_rounding(Module& module) {
  if (none_of(all_instructions(module),
              [](const Instruction* value) { return value->getType()->getScalarType()->isBFloatTy(); }))
    return SmallVector<GlobalValue*>();
  builder build(module.getContext());
  module.getOrInsertFunction("__truncsfbf2", build.getBFloatTy(), build.getFloatTy());
  module.getOrInsertFunction("__truncdfbf2", build.getBFloatTy(), build.getDoubleTy());
  if (Error error = link_device_library(module, host_device_library())) return error;
  return SmallVector<GlobalValue*>{module.getFunction("__truncsfbf2"), module.getFunction("__truncdfbf2")};
}

} // namespace sheaf::compiler
