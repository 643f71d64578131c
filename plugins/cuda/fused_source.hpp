// Writes the PTX of a fused kernel. The text depends on the kernels and on how their accesses line up, but
// not on addresses, captures or lengths, which are its arguments.
#pragma once

#include <sheaf/plugin.hpp>

#include <string>
#include <vector>

namespace sheaf::plugin::cuda {

inline constexpr const char* fused_symbol = "sheaf_fused";

struct fused_source {
  std::string ptx;
  std::vector<std::byte> arguments;
  abi::launch_command shape{}; // only its groups
  bool waits_for_predecessor = false;
};

// Fails as `unsupported` if the stages cannot be one kernel.
fused_source write_fused_source(const abi::fused_description& description, const abi::device_info& device);

} // namespace sheaf::plugin::cuda
