// The memory behind device globals: one allocation for each device and context, shared by every image that
// uses the variable.
//
// A context's instances form a numbered *set*, and code that uses device globals is loaded once for each set.
// The set of a context that has ended passes to a later one, with its values reset, so memory and loaded code
// grow only with the number of contexts that are alive at a time.
#pragma once

#include "backend/context.hpp"
#include "program/unloadable.hpp"

#include <atomic>

namespace sheaf::program {

class os_module;

class device_variable final : public unloadable {
public:
  device_variable(const backend::device& device, const void* host_object, std::uint64_t size,
                  std::uint64_t alignment);
  device_variable(const device_variable&) = delete;
  device_variable& operator=(const device_variable&) = delete;
  ~device_variable() { unload(); }

  const backend::device& device() const noexcept { return device_; }
  void* address() const noexcept { return address_; }
  void check_loaded() const override;
  // Copies the host object's bytes to the device, unless its library has been closed.
  void reset();
  // Frees the memory. All work that uses it must have finished.
  void unload() noexcept;

private:
  const backend::device& device_;
  const void* host_object_;
  std::uint64_t size_;
  void* address_ = nullptr;
  std::mutex mutex_; // keeps reset() and unload() apart
  std::atomic<bool> unloaded_ = false;
};

// Never zero. The first call for a context chooses it.
std::uint32_t global_set_of(backend::context& context);

// The first call for a device and set allocates, and copies the host object's bytes there as the initial
// value.
std::shared_ptr<const device_variable> device_global_on(const backend::device& device, std::uint32_t set,
                                                        const void* host_object, std::uint64_t size,
                                                        std::uint64_t alignment);

// Forgets the variables that the module defines, for the caller to unload.
std::vector<std::shared_ptr<device_variable>> take_device_globals(const os_module& module);

} // namespace sheaf::program
