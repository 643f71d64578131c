// The extents of captured local accessors, where the source fixes them. As constants they give a
// kernel what a CUDA kernel has from its static arrays: fixed offsets and wide loads.
#pragma once

#include <cstdint>
#include <vector>

namespace clang {
class FunctionDecl; // NOLINT(readability-identifier-naming)
}

namespace sheaf::compiler {

// `entry` is an instance of group_kernel. Returns pairs: an offset in the argument block, then the
// 32-bit value that is there at every launch.
std::vector<std::uint64_t> constant_local_extents(const clang::FunctionDecl& entry);

} // namespace sheaf::compiler
