// Finds the definitions of SYCL_EXTERNAL functions, across all modules.
#pragma once

#include "program/module.hpp"

namespace sheaf::program {

// The part itself, then those that define what it imports, and so on. Throws errc::build for a function
// that nothing defines.
std::vector<std::shared_ptr<code_part>> parts_to_link(const std::shared_ptr<code_part>& part);

} // namespace sheaf::program
