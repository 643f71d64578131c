// Hashes of a kernel's source that the IR cannot give; see kernel_fingerprint.
#pragma once

#include <array>
#include <cstdint>

namespace clang {
class FunctionDecl; // NOLINT(readability-identifier-naming)
}

namespace sheaf::compiler {

// `entry` is an instance of group_kernel or range_kernel. Returns its identity, place and layout.
std::array<std::uint64_t, 3> fingerprint_of(const clang::FunctionDecl& entry);

} // namespace sheaf::compiler
