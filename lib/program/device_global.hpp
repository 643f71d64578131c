// The memory behind device globals: one allocation a device, shared by every image that uses the variable.
#pragma once

#include "backend/device.hpp"
#include "program/unloadable.hpp"

#include <atomic>

namespace sheaf::program {

class os_module;

class device_variable final : public unloadable {
public:
  device_variable(const backend::device& device, std::uint64_t size, std::uint64_t alignment);
  device_variable(const device_variable&) = delete;
  device_variable& operator=(const device_variable&) = delete;
  ~device_variable() { unload(); }

  void* address() const noexcept { return address_; }
  void check_loaded() const override;
  // Frees the memory. All work that uses it must have finished.
  void unload() noexcept;

private:
  const backend::device& device_;
  void* address_ = nullptr;
  std::atomic<bool> unloaded_ = false;
};

// The first call for a device allocates, and copies the host object's bytes there as the initial value.
std::shared_ptr<const device_variable> device_global_on(const backend::device& device,
                                                        const void* host_object, std::uint64_t size,
                                                        std::uint64_t alignment);

// Forgets the variables that the module defines, for the caller to unload.
std::vector<std::shared_ptr<device_variable>> take_device_globals(const os_module& module);

} // namespace sheaf::program
