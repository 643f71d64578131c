#include "compiler/device_library.hpp"

#include "compiler/builtins.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/TargetParser/Triple.h>

// Made by embed_bitcode.cmake.
extern const std::string_view sheaf_x86_64_bitcode, sheaf_nvptx64_bitcode;

namespace sheaf::compiler {

using namespace llvm;

Error link_device_library(Module& module) {
  // Variadic, so beyond what the library can forward.
  replace_calls(module, "__printf_chk", [&](builder& build, CallInst& call) {
    const SmallVector<Value*> arguments(drop_begin(call.args()));
    auto* type = FunctionType::get(call.getType(), build.getPtrTy(), true);
    return build.CreateCall(module.getOrInsertFunction(printf_function, type), arguments);
  });

  const StringRef bitcode =
      Triple(module.getTargetTriple()).isNVPTX() ? sheaf_nvptx64_bitcode : sheaf_x86_64_bitcode;
  auto library = getLazyBitcodeModule(MemoryBufferRef(bitcode, "device library"), module.getContext());
  if (!library) return library.takeError();
  return link_needed(module, std::move(*library));
}

} // namespace sheaf::compiler
