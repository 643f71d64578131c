// How the CPU plugin runs the debug form of a kernel. Stored in users' objects: frozen.
//
// That form is ordinary code in the program's own object file, where debuggers, sanitizers and coverage tools
// find it. The image holds only entries that lead there, through a table that is bound as a device_global.
#pragma once

#include <sheaf/kernel.hpp>

#include <string_view>

namespace sheaf::abi {

// Starts the symbol of that device_global. Only CPU images have it.
inline constexpr std::string_view debug_table_prefix = "sheaf_debug_table_";

struct debug_site {
  const char* file_name;
  std::uint32_t line, column;
};

// Where the argument block holds a specialization constant.
struct debug_constant {
  std::uint32_t host_symbol, offset;
};

enum debug_flag : std::uint32_t {
  debug_is_checked = 1U << 0,
  debug_is_hierarchical = 1U << 1,
  debug_keeps_lockstep = 1U << 2,      // lanes see each other's stores to local memory
  debug_separates_accessors = 1U << 3, // each local accessor gets an allocation of its own
};

struct debug_kernel {
  const char* name;
  // Runs one item: the range_kernel or group_kernel of <sycl/detail/kernel_entry.hpp>.
  void (*function)();
  const debug_constant* constants;
  std::uint32_t constant_count;
  kernel_kind kind;
  std::uint32_t dimensions;
  std::uint32_t flags;
};

enum debug_access : std::uint32_t {
  debug_reads = 1U << 0,
  debug_writes = 1U << 1,
  debug_is_atomic = 1U << 2,
  debug_is_volatile = 1U << 3,
  debug_acquires = 1U << 4,
  debug_releases = 1U << 5,
};

// The services, whose names all start with this. Most are the functions of <sycl/detail/builtins.hpp> and
// <sycl/detail/debug_hooks.hpp> of the same name and type. The others are:
//   void run(const debug_kernel*)     for an entry: has the plugin run the whole share, and does not return
//   bool is_running()                 whether the caller is part of such a share
//   void* static_local_memory(size_t size, size_t alignment, const void* site)
//   const void* specialization_constant(uint32_t host_symbol)            null if the kernel has none
//   void share(void* variable, size_t size), unshare(void* variable)     a variable at work-group scope
//   void enter(const debug_site*), leave()                               around a call in the user's code
//   void access(const void* address, size_t size, uint32_t kinds, const debug_site*)
//       before an access that may be to local memory; the site is null in a library's code
inline constexpr std::string_view debug_service_prefix = "__sheaf_debug_";

} // namespace sheaf::abi
