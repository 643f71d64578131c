#include "program/device_global.hpp"

#include "program/registry.hpp"
#include "support/error.hpp"

namespace sheaf::program {
namespace {

// By host object and device.
using global_table = std::map<std::pair<const void*, unsigned>, std::shared_ptr<device_variable>>;

// Guarded by the registry's lock, and never destroyed.
global_table& device_globals() {
  static auto* const table = new global_table;
  return *table;
}

void upload(const backend::device& device, void* address, const void* host_object, std::uint64_t size) {
  abi::command copy{};
  copy.kind = abi::command_kind::copy;
  copy.copy = {address, host_object, size, 1, 1, size, size, size, size};
  const backend::stream_handle stream = backend::create_stream(device, {});
  device.check(device.table().submit(stream.get(), &copy), "initialise a device_global");
  device.check(device.table().finish_stream(stream.get(), true), "initialise a device_global");
}

} // namespace

device_variable::device_variable(const backend::device& device, std::uint64_t size, std::uint64_t alignment)
    : device_(device) {
  device.check(device.table().allocate(device.handle(), abi::memory_kind::device, size, alignment, &address_),
               "allocate a device_global");
}

void device_variable::check_loaded() const {
  if (unloaded_)
    fail(errc::invalid,
         "cannot copy to or from a device_global: the library that defined it has been closed");
}

void device_variable::unload() noexcept {
  if (unloaded_.exchange(true)) return;
  // Freeing fails only on a device that is lost or shut down, whose memory is gone anyway.
  if (const abi::plugin_table* table = device_.plugin().table_for_release())
    (void)table->deallocate(device_.handle(), abi::memory_kind::device, address_);
}

std::shared_ptr<const device_variable> device_global_on(const backend::device& device,
                                                        const void* host_object, std::uint64_t size,
                                                        std::uint64_t alignment) {
  const std::pair key(host_object, device.index());
  {
    const auto lock = lock_registry();
    if (const auto known = device_globals().find(key); known != device_globals().end()) return known->second;
  }
  // Of two threads that race here, one keeps its allocation, and the other frees its own after unlocking.
  const auto made = std::make_shared<device_variable>(device, size, alignment);
  upload(device, made->address(), host_object, size);
  const auto lock = lock_registry();
  return device_globals().try_emplace(key, made).first->second;
}

std::vector<std::shared_ptr<device_variable>> take_device_globals(const os_module& module) {
  const auto lock = lock_registry();
  std::vector<std::shared_ptr<device_variable>> taken;
  for (auto& [key, variable] : device_globals())
    if (module.holds_address(key.first)) taken.push_back(std::move(variable));
  std::erase_if(device_globals(), [](const auto& each) { return each.second == nullptr; });
  return taken;
}

} // namespace sheaf::program
