#pragma once

#include <set>
#include <string>
#include <string_view>

namespace sheaf::plugin::cuda {

// The kernels of a cubin from the driver's linker for which it found no bound to the stack. Recursion that
// runs through several images shows only there.
std::set<std::string> recursive_kernels_in(std::string_view cubin);

} // namespace sheaf::plugin::cuda
