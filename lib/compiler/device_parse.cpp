#include "compiler/device_parse.hpp"

#include "compiler/subprocess.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Support/FileSystem.h>

namespace sheaf::compiler {

using namespace llvm;

namespace {

// In a parse for another processor, clang takes the host's macros, builtins and layouts from the "aux"
// target.
std::vector<std::string> host_arguments(const source_facts& facts, bool is_auxiliary, vector_macros macros) {
  const std::string prefix = is_auxiliary ? "-aux-" : "-";
  std::vector<std::string> arguments{prefix + "triple", facts.host_triple};
  if (is_auxiliary) arguments.emplace_back("-fsycl-is-device");
  if (macros == vector_macros::undefined) {
    // Every x86-64 has these, so leaving out the processor's name does not remove them.
    arguments.insert(arguments.end(),
                     {"-U__MMX__", "-U__SSE__", "-U__SSE2__", "-U__SSE_MATH__", "-U__SSE2_MATH__"});
    return arguments;
  }
  if (!facts.host_processor.empty())
    arguments.insert(arguments.end(), {prefix + "target-cpu", facts.host_processor});
  for (const std::string& feature : facts.host_features)
    arguments.insert(arguments.end(), {prefix + "target-feature", feature});
  return arguments;
}

} // namespace

Expected<parsed_source> parse_as_device_code(LLVMContext& context, const source_facts& facts,
                                             const target* device, vector_macros macros) {
  auto made = temporary_folder::create();
  if (!made) return made.takeError();
  const temporary_folder& folder = **made;

  // Later arguments of clang -cc1 override earlier ones.
  std::vector<std::string> command{sys::fs::getMainExecutable(nullptr, nullptr), "-cc1"};
  append_range(command, facts.parse_arguments);
  append_range(command, host_arguments(facts, device != nullptr, macros));
  if (device) {
    auto arguments = device->parse_arguments();
    if (!arguments) return arguments.takeError();
    append_range(command, *arguments);
  }
  command.insert(command.end(), {("-D" + device_macro + "=1").str(), "-o", folder.path("device.bc"),
                                 "-Wno-everything", "-W#warnings", "-Wno-error=#warnings"});

  auto printed = folder.run(command, facts.piped_source);
  if (!printed)
    return failure("this file does not compile as device code for " + (device ? device->name() : "the CPU") +
                   ": " + toString(printed.takeError()));
  auto bitcode = folder.read("device.bc");
  if (!bitcode) return bitcode.takeError();
  auto module = parseBitcodeFile(MemoryBufferRef(*bitcode, "device code"), context);
  if (!module) return module.takeError();
  return parsed_source{std::move(*module), std::move(*printed)};
}

} // namespace sheaf::compiler
