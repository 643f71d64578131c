// Runs one kernel on a device and on the host, from the same bytes.
#pragma once

#include "fuzz/kernel.hpp"

#include <sycl/queue.hpp>

namespace fuzz {

// Throws if any byte differs afterwards, within the kernel's arrays or between them.
void compare_with_host(sycl::queue& queue, const kernel_case& kernel, u64 seed);

} // namespace fuzz
