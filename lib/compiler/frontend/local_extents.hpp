// Finds the local accessors of a kernel whose extents are constants in the source.
#pragma once

#include "compiler/frontend/closure.hpp"

namespace sheaf::compiler {

// The arguments of annotation::constant_arguments. Empty where nothing is proved.
std::vector<std::uint64_t> constant_local_extents(const closure_part& closure);

} // namespace sheaf::compiler
