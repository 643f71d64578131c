#include "program/device_global.hpp"

#include "program/first_release.hpp"
#include "program/registry.hpp"
#include "support/error.hpp"

namespace sheaf::program {
namespace {

// Stands in for the set of a variable that all contexts share.
constexpr std::uint32_t every_set = 0;

struct global_key {
  std::uint32_t set;
  const void* host_object;
  unsigned device;

  auto operator<=>(const global_key&) const = default;
};
using global_table = std::map<global_key, std::shared_ptr<device_variable>>;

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

void reset_set(std::uint32_t set, const backend::context& heir) {
  std::vector<std::shared_ptr<device_variable>> used;
  {
    const auto lock = lock_registry();
    for (auto each = device_globals().lower_bound({set, nullptr, 0});
         each != device_globals().end() && each->first.set == set; ++each)
      if (heir.contains(each->second->device())) used.push_back(each->second);
  }
  for (const auto& each : used) each->reset();
}

} // namespace

device_variable::device_variable(const backend::device& device, const void* host_object, std::uint64_t size,
                                 std::uint64_t alignment)
    : device_(device), host_object_(host_object), size_(size) {
  device.check(device.table().allocate(device.handle(), abi::memory_kind::device, size, alignment, &address_),
               "allocate a device_global");
}

void device_variable::check_loaded() const {
  if (unloaded_)
    fail(errc::invalid,
         "cannot copy to or from a device_global: the library that defined it has been closed");
}

void device_variable::reset() {
  const std::scoped_lock lock(mutex_);
  if (!unloaded_) upload(device_, address_, host_object_, size_);
}

void device_variable::unload() noexcept {
  const std::scoped_lock lock(mutex_);
  if (unloaded_.exchange(true)) return;
  // Freeing fails only on a device that is lost or shut down, whose memory is gone anyway.
  if (const abi::plugin_table* table = device_.plugin().table_for_release())
    (void)table->deallocate(device_.handle(), abi::memory_kind::device, address_);
}

// Queues keep their context until their work has finished, so nothing uses the set of one that has ended.
std::uint32_t global_set_of(backend::context& context) {
  if (const std::uint32_t known = context.global_set; known != 0) return known;
  backend::refuse_forked_child();
  static auto& choosing = *new std::mutex; // held across plugin calls; taken before the registry's lock
  static auto& owners = *new std::vector<std::weak_ptr<backend::context>>;
  const std::scoped_lock lock(choosing);
  if (const std::uint32_t known = context.global_set; known != 0) return known;
  const auto index =
      std::ranges::find_if(owners, [](const auto& each) { return each.expired(); }) - owners.begin();
  const auto set = static_cast<std::uint32_t>(index + 1);
  if (set > owners.size()) owners.emplace_back();
  reset_set(set, context);
  owners[index] = context.weak_from_this();
  return context.global_set = set;
}

std::shared_ptr<const device_variable> device_global_on(const backend::device& device, std::uint32_t set,
                                                        const void* host_object, std::uint64_t size,
                                                        std::uint64_t alignment) {
  global_key key{set, host_object, device.index()};
  {
    const auto lock = lock_registry();
    for (const global_key& candidate : {key, global_key{every_set, host_object, device.index()}})
      if (const auto known = device_globals().find(candidate); known != device_globals().end())
        return known->second;
  }
  if (is_used_by_first_release(host_object)) key.set = every_set;
  // Of two threads that race here, one keeps its allocation, and the other frees its own after unlocking.
  const auto made = std::make_shared<device_variable>(device, host_object, size, alignment);
  made->reset();
  const auto lock = lock_registry();
  return device_globals().try_emplace(key, made).first->second;
}

std::vector<std::shared_ptr<device_variable>> take_device_globals(const os_module& module) {
  const auto lock = lock_registry();
  std::vector<std::shared_ptr<device_variable>> taken;
  for (auto& [key, variable] : device_globals())
    if (module.holds_address(key.host_object)) taken.push_back(std::move(variable));
  std::erase_if(device_globals(), [](const auto& each) { return each.second == nullptr; });
  return taken;
}

} // namespace sheaf::program
