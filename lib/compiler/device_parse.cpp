#include "compiler/device_parse.hpp"

#include "compiler/subprocess.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/TimeProfiler.h>

namespace sheaf::compiler {

using namespace llvm;

namespace {

// In a parse for another processor, clang takes the host's macros, builtins and layouts from the "aux"
// target.
std::vector<std::string> host_arguments(const source_facts& facts, bool is_auxiliary, host_traits traits) {
  const std::string prefix = is_auxiliary ? "-aux-" : "-";
  std::vector<std::string> arguments{prefix + "triple", facts.host_triple};
  if (is_auxiliary) arguments.emplace_back("-fsycl-is-device");
  if (traits == host_traits::dropped) {
    // Every x86-64 has these, so leaving out the processor's name does not remove them.
    arguments.insert(arguments.end(),
                     {"-U__MMX__", "-U__SSE__", "-U__SSE2__", "-U__SSE_MATH__", "-U__SSE2_MATH__"});
    return arguments;
  }
  if (is_auxiliary) arguments.emplace_back("-mlong-double-80");
  if (!facts.host_processor.empty())
    arguments.insert(arguments.end(), {prefix + "target-cpu", facts.host_processor});
  for (const std::string& feature : facts.host_features)
    arguments.insert(arguments.end(), {prefix + "target-feature", feature});
  return arguments;
}

// `action` takes the place of the device parse's, unless it is empty.
Expected<parsed_source> run_clang(const source_facts& facts, const target* device, host_traits traits,
                                  ArrayRef<std::string> action) {
  auto made = temporary_folder::create();
  if (!made) return made.takeError();
  const temporary_folder& folder = **made;

  // Later arguments of clang -cc1 override earlier ones.
  std::vector<std::string> command{sys::fs::getMainExecutable(nullptr, nullptr), "-cc1"};
  append_range(command, facts.parse_arguments);
  if (const auto plugin = find(command, "-plugin"); !action.empty() && plugin != command.end())
    command.insert(command.erase(plugin, plugin + 2), action.begin(), action.end());
  append_range(command, host_arguments(facts, device != nullptr, traits));
  if (device) {
    auto arguments = device->parse_arguments();
    if (!arguments) return arguments.takeError();
    append_range(command, *arguments);
    command.insert(command.end(),
                   {// Clang would lower printf itself, before the checks can know it.
                    "-fno-builtin-printf", "-D__builtin_printf=::printf",
                    // The host's limit. Clang would stop at 128 bits, also in code that only the host runs.
                    "-fexperimental-max-bitint-width=" + std::to_string(IntegerType::MAX_INT_BITS)});
  }
  command.insert(command.end(), {("-D" + device_macro + "=1").str(), "-o", folder.path("output"),
                                 "-Wno-everything", "-W#warnings", "-Wno-error=#warnings"});

  auto printed = folder.run(command, facts.piped_source);
  if (!printed)
    return failure("this file does not compile as device code for " + (device ? device->name() : "the CPU") +
                   ": " + toString(printed.takeError()));
  auto output = folder.read("output");
  if (!output) return output.takeError();
  return parsed_source{std::move(*output), std::move(*printed), ""};
}

} // namespace

parsed_source parse_as_device_code(const source_facts& facts, const target* device, host_traits traits) {
  const TimeTraceScope traced("Sheaf: device parse");
  auto parsed = run_clang(facts, device, traits, {});
  return parsed ? std::move(*parsed) : parsed_source{"", "", toString(parsed.takeError())};
}

std::optional<std::string> preprocess_as_device_code(const source_facts& facts, const target& device) {
  const auto text = expectedToOptional(run_clang(facts, &device, host_traits::kept, {"-E", "-P"}));
  return text ? std::optional(text->bitcode + text->messages) : std::nullopt;
}

} // namespace sheaf::compiler
