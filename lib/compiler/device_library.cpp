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

} // namespace sheaf::compiler
