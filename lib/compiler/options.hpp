// What sheaf++ and the front end tell the pass about this compilation.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace sheaf::compiler {

enum class split_mode { automatic, per_kernel, per_source, off };

struct options {
  std::vector<std::string> cpu_architectures;
  std::vector<std::string> cubin_architectures;
  std::vector<std::string> ptx_architectures;
  std::string cuda_path;
  std::vector<std::string> ptxas_arguments;
  split_mode split = split_mode::automatic;
  std::optional<int> compression_level;
  std::vector<std::string> attached_files;
  std::string unit_name;
  bool fuse_multiply_add = true;
  std::vector<std::string> disabled_optimisations;
  bool forces_device_parse = false;
};

options read_options();

// Left by the front end, which runs earlier in the same process. Defaults when the input is IR.
struct source_facts {
  bool fast_math = false;
  bool keeps_host_loops_rolled = false;     // see host_flags.hpp
  bool tests_device_macro = false;          // __SYCL_DEVICE_ONLY__
  bool tests_gpu_macro = false;             // __NVPTX__ and the like
  std::vector<std::string> parse_arguments; // for clang -cc1, to parse the same source again
};

source_facts& facts_of_source();

} // namespace sheaf::compiler
