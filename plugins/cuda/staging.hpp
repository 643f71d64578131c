// Large copies between pageable and device memory. The driver passes them through a pinned buffer on
// one thread, which cannot keep the bus busy; here several threads do.
#pragma once

#include "cuda/device.hpp"
#include "cuda/operation.hpp"

namespace sheaf::plugin::cuda {

// The context is current. Waits for `stream` and makes the copy; or gives false, and leaves it to the caller.
bool copy_in_stages(device& gpu, const copy_operation& copy, CUstream stream);

} // namespace sheaf::plugin::cuda
