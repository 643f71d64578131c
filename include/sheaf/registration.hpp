// The data and calls that the compiler leaves in an object file. Stored in users' objects: frozen.
#pragma once

#include <cstdint>

namespace sheaf::abi {

// One per OS module: a hidden, zero-initialised symbol that the linker merges across its objects.
struct module_anchor {
  void* module; // the runtime's
};

// One per kernel and OS module, so that a warm launch needs no lookup.
struct kernel_slot {
  const char* name; // the entry's name; in a slot from __sheaf_kernel_name, the kernel's name
  module_anchor* anchor;
  void* kernel; // the runtime's cache, null at first; accessed atomically
};

// One per object file that has device code. Constant.
struct unit_descriptor {
  module_anchor* anchor;
  const void* container; // see image_format.hpp; 16-byte aligned, in the section below
  std::uint64_t container_size;
  // Host addresses that the container names by index: specialization ids, device globals, and
  // imported functions (which makes the host linker find their objects, or name the missing symbol).
  const void* const* host_symbols;
  std::uint64_t host_symbol_count;
};

inline constexpr char image_section[] = "sheaf_images";

} // namespace sheaf::abi

// Called before any user constructor of the module, and after its last destructor.
extern "C" {
[[gnu::visibility("default")]] void __sheaf_register(const sheaf::abi::unit_descriptor* unit) noexcept;
[[gnu::visibility("default")]] void __sheaf_unregister(const sheaf::abi::unit_descriptor* unit) noexcept;
}
