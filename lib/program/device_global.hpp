// The memory behind device globals: one allocation a device, shared by every image that uses the variable.
#pragma once

#include "backend/device.hpp"

namespace sheaf::program {

class os_module;

struct device_memory_deleter {
  void operator()(void* address) const noexcept;

  const backend::device* device = nullptr;
};
using device_memory = std::unique_ptr<void, device_memory_deleter>;

// The first call for a device allocates, and copies the host object's bytes there as the initial value.
void* device_global_address(const void* host_object, std::uint64_t size, std::uint64_t alignment,
                            const backend::device& device);

// Forgets the variables that the module defines. Their memory is freed with the result.
std::vector<device_memory> take_device_globals(const os_module& module);

} // namespace sheaf::program
