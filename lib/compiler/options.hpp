// What sheaf++ tells the plugin about this compilation. Each target has further flags of its own.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>
#include <vector>

namespace sheaf::compiler {

enum class split_mode { automatic, per_kernel, per_source, off };

struct options {
  split_mode split = split_mode::automatic;
  std::optional<int> compression_level;
  std::vector<std::string> attached_files;
  std::string unit_name;
  bool fuse_multiply_add = true;
  std::vector<std::string> disabled_optimisations;
  bool forces_device_parse = false;
  std::vector<std::string> warning_flags; // in order, without their -W
  std::uint64_t kernel_size_limit = 0;    // in instructions
  unsigned most_threads = 1;
  bool checks_kernels = false;
  bool optimises_kernels = false; // whatever the host's flags
  bool keeps_lockstep = true;
  // From the source_facts:
  bool makes_debug_form = false;
  bool fast_math = false;
  bool heeds_noinline = true;
};

options read_options();

// Sheaf's own warnings, by the names that follow -W.
inline constexpr llvm::StringLiteral capture_warning = "sheaf-capture";
inline constexpr llvm::StringLiteral host_branch_warning = "sheaf-host-branch";

enum class severity { ignored, warning, error };

// What the flags that name `warning` make of it.
severity severity_of(llvm::StringRef warning, severity by_default, const options& settings);

} // namespace sheaf::compiler
