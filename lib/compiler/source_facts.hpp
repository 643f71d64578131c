// What the front end knows about the source file as a whole, and the pass needs.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace llvm {
class Module; // NOLINT(readability-identifier-naming)
}

namespace sheaf::compiler {

// Defined in every device parse. Targets have further macros of their own.
inline constexpr llvm::StringLiteral device_macro = "__SYCL_DEVICE_ONLY__";
// The front-end action that a device parse runs.
inline constexpr llvm::StringLiteral device_parse_action = "sheaf-device-parse";

struct source_facts {
  bool fast_math = false;
  bool keeps_host_loops_rolled = false;   // see host_flags.hpp
  bool marks_all_noinline = false;        // as -O0 and -fno-inline do
  bool asks_for_debug_form = false;       // as -O0 -g, sanitizers and coverage do
  std::vector<std::string> tested_macros; // those of devices that the source names

  std::vector<std::string> parse_arguments; // for clang -cc1: this command, without the host's processor
  std::vector<std::string> instrumented_arguments; // the same with its sanitizers and coverage, if it has any
  std::string host_triple, host_processor;
  std::vector<std::string> host_features;
  std::string piped_source; // the text of a source that cannot be read twice

  std::string obstacle; // why no device parse can see what tests those macros
  std::string doubt;    // why `tested_macros` may be incomplete
};

// The facts travel as a comment in the module's assembly, so they also survive in IR that is saved.
std::string as_assembly_comment(source_facts facts);
// Removes that comment. IR from another front end has none, and gives the defaults.
source_facts take_source_facts(llvm::Module& module);

} // namespace sheaf::compiler
