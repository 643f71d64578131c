// From a kernel's slot to code that a device can run. This is all that a launch needs of the program manager.
#pragma once

#include "backend/context.hpp"
#include "container/unit.hpp"
#include "program/unloadable.hpp"

#include <sheaf/plugin.hpp>
#include <sheaf/registration.hpp>

#include <atomic>
#include <memory>

namespace sheaf::program {

struct kernel_identity;

// The launch's value of the constant belongs at `offset` in the argument block.
struct specialization_constant {
  const void* id; // starts with the default value
  std::uint32_t offset, size;
};

// One kernel on one device; constant but for `unloaded`. Whatever keeps it past the submitting call (parked
// work, a graph) holds shared_from_this(), and calls check_loaded() before it uses `handle`.
struct loaded_kernel final : unloadable, std::enable_shared_from_this<loaded_kernel> {
  abi::kernel_object* handle = nullptr;
  backend::device* device = nullptr;
  std::uint32_t global_set = 0; // whose device globals it uses (device_global.hpp); zero if it uses none
  abi::kernel_info limits{};
  // Of a hierarchical kernel's form with a thread for each item; null and zero without one.
  abi::kernel_object* real_group_handle = nullptr;
  abi::kernel_info real_group_limits{};
  container::kernel entry; // kind, argument size, required group size, a foreign kernel's parameters
  container::item_summary item;
  std::vector<specialization_constant> specialization_constants;
  std::string name; // for people
  std::shared_ptr<const kernel_identity> identity;
  bool imports_functions = false;
  std::atomic<bool> unloaded = false;

  [[nodiscard]] const abi::kernel_info& limits_of(const abi::launch_command& launch) const {
    return real_group_handle != nullptr && launch.kernel == real_group_handle ? real_group_limits : limits;
  }

  // How many such work-groups the device can hold at once. `form` is one of the two handles.
  [[nodiscard]] std::uint64_t resident_groups(abi::kernel_object* form, std::uint32_t items,
                                              std::uint32_t local_memory_size) const;

  void check_loaded() const override {
    if (unloaded.load(std::memory_order_acquire)) [[unlikely]]
      throw_unloaded();
  }

private:
  [[noreturn]] void throw_unloaded() const;
};

// What a slot's cache points to: a list with a link for each device that has run the kernel, and for
// each set of device globals that it has used there.
struct slot_link {
  const backend::device* device;
  std::uint32_t global_set;
  const loaded_kernel* kernel;
  const slot_link* next;
};

const loaded_kernel& load_kernel(abi::kernel_slot* slot, backend::device& device, backend::context& context);

// Loads on first use, which may throw; call it with no lock held. A null slot, from a file that was built
// without Sheaf's compiler, gives the error that says so.
inline const loaded_kernel& kernel_for(abi::kernel_slot* slot, backend::device& device,
                                       backend::context& context) {
  if (slot != nullptr) [[likely]] {
    const void* first = std::atomic_ref(slot->kernel).load(std::memory_order_acquire);
    for (const auto* link = static_cast<const slot_link*>(first); link != nullptr; link = link->next)
      if (link->device == &device && (link->global_set == 0 || link->global_set == context.global_set))
        return *link->kernel;
  }
  return load_kernel(slot, device, context);
}

// Before code is unloaded, `wait` is called to finish all work that has been submitted, as far as that can
// finish without the calling thread. It runs inside dlclose, so under the dynamic loader's lock.
void wait_before_unloading(void (*wait)() noexcept);

} // namespace sheaf::program
