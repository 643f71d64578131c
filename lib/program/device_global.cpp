#include "program/device_global.hpp"

#include "program/registry.hpp"

namespace sheaf::program {
namespace {

using global_table = std::map<std::pair<const void*, unsigned>, device_memory>; // by host object and device

// Guarded by the registry's lock, and never destroyed.
global_table& device_globals() {
  static auto* const table = new global_table;
  return *table;
}

device_memory upload_global(const void* host_object, std::uint64_t size, std::uint64_t alignment,
                            const backend::device& device) {
  void* address = nullptr;
  device.check(device.table().allocate(device.handle(), abi::memory_kind::device, size, alignment, &address),
               "allocate a device_global");
  device_memory memory(address, {&device});

  abi::command copy{};
  copy.kind = abi::command_kind::copy;
  copy.copy = {address, host_object, size, 1, 1, size, size, size, size};
  const backend::stream_handle stream = backend::create_stream(device, {});
  device.check(device.table().submit(stream.get(), &copy), "initialise a device_global");
  device.check(device.table().finish_stream(stream.get(), true), "initialise a device_global");
  return memory;
}

} // namespace

void device_memory_deleter::operator()(void* address) const noexcept {
  // Freeing fails only on a device that is lost or shut down, whose memory is gone anyway.
  if (const abi::plugin_table* table = device->plugin().table_for_release())
    (void)table->deallocate(device->handle(), abi::memory_kind::device, address);
}

void* device_global_address(const void* host_object, std::uint64_t size, std::uint64_t alignment,
                            const backend::device& device) {
  const std::pair key(host_object, device.index());
  {
    const auto lock = lock_registry();
    if (const auto known = device_globals().find(key); known != device_globals().end())
      return known->second.get();
  }
  // Of two threads that race here, one keeps its allocation, and the other frees its own after unlocking.
  device_memory memory = upload_global(host_object, size, alignment, device);
  const auto lock = lock_registry();
  return device_globals().try_emplace(key, std::move(memory)).first->second.get();
}

std::vector<device_memory> take_device_globals(const os_module& module) {
  const auto lock = lock_registry();
  std::vector<device_memory> taken;
  for (auto& [key, memory] : device_globals())
    if (module.holds_address(key.first)) taken.push_back(std::move(memory));
  std::erase_if(device_globals(), [](const auto& each) { return each.second == nullptr; });
  return taken;
}

} // namespace sheaf::program
