// Hashes of a kernel's source that the IR cannot give; see kernel_fingerprint.
#pragma once

#include "compiler/frontend/closure.hpp"

namespace sheaf::compiler {

// In the order of kernel_fingerprint's members.
std::vector<std::uint64_t> fingerprint_of(const clang::FunctionDecl& entry, const closure_part& closure);

} // namespace sheaf::compiler
