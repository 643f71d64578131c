// Reads the PTX with holes that the compiler leaves for each kernel that may be fused
// (sheaf/cuda_kernel.hpp).
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace sheaf::plugin::cuda {

// It borrows the text.
struct fragment {
  // A line of PTX, or a hole.
  struct line {
    std::string_view text; // of a hole: its kind
    bool is_hole = false;
    std::uint32_t number = 0, size = 0;
    std::string_view operand;
  };

  // Fails as `unsupported` if the text is no fragment.
  explicit fragment(std::string_view text);

  std::uint32_t ptx_version = 0;  // 78 for 7.8
  std::uint32_t architecture = 0; // 90 for sm_90
  std::vector<std::string_view> declarations;
  std::vector<line> body;
};

} // namespace sheaf::plugin::cuda
