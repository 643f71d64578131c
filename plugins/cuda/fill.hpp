#pragma once

#include "cuda/translate.hpp"

namespace sheaf::plugin::cuda {

// A memset where the driver has one, else launches of the kernel in fill.ptx.
void translate_fill(device& gpu, const abi::fill_command& command, fill_method method, operation_sink& sink);

} // namespace sheaf::plugin::cuda
