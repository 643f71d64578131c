// How the CPU plugin calls compiled kernels. Stored in users' objects: frozen.
//
// An image is a position-independent x86-64 ELF relocatable object for the small code model. Its
// architecture is "x86-64", "x86-64-v2", "x86-64-v3" or "x86-64-v4". Its undefined symbols are the
// services below, functions of libc, libm and libgcc, and imports that another image exports.
#pragma once

#include <sheaf/kernel.hpp>

namespace sheaf::abi {

inline constexpr std::uint32_t cpu_memory_alignment = 256;
inline constexpr std::uint32_t cpu_collective_memory_size = 48 * 1024;

// One thread's share of a launch. The memory is that thread's own, aligned as above.
struct cpu_work {
  std::uint64_t extent[axes];     // range: items; nd_range: work-groups
  std::uint64_t group_size[axes]; // nd_range only
  std::uint64_t begin, end;       // linear indices into `extent`, x fastest
  void* local_memory;             // the launch's local_memory_size
  void* static_local_memory;      // the entry's static_local_memory
  void* private_memory;           // the entry's private_memory, times the group's items rounded up to 64
  void* collective_memory;        // cpu_collective_memory_size
  std::uint32_t* exchange;        // max_group_size values, for shuffles
};

// Runs items or work-groups [begin, end); a single task ignores `work`. With entry_runs_one_item it
// runs just the item that __sheaf_cpu_item() describes, on a stack that the barriers can suspend.
using cpu_entry = void (*)(const void* arguments, const cpu_work* work);

// Of a reduction over a range of n items in g groups, the first n % g groups take n / g + 1 consecutive items
// each, and the others n / g.

struct cpu_item {
  const cpu_work* work;
  std::uint64_t group_id[axes];
  std::uint64_t local_id[axes];
};

// The services, by the names under which images import them:
//   const cpu_item* __sheaf_cpu_item()      the running item, unchanged for as long as it lives
//   void __sheaf_cpu_group_barrier()        items that have returned count as arrived
//   void __sheaf_cpu_sub_group_barrier()    so do lanes that wait at a group barrier
//   void __sheaf_cpu_part_barrier(uint32_t lanes)       waits only for those lanes; any that wait at one of
//       the two above count as arrived
//   void __sheaf_cpu_root_barrier()         holds the whole group until every other has called it or ended
//   void __sheaf_cpu_lane_step()            the other lanes run up to their next step or barrier
//   void __sheaf_cpu_yield()                the group's other items run, but no barrier opens without this
//   one uint32_t __sheaf_cpu_address_space(const void*)     0 global, 1 local, 2 private void*
//   __sheaf_cpu_function_local_memory(const void* site, size_t size, size_t alignment)
//       static local memory for a function that is no entry: the same for one `site` throughout a group
//   void __sheaf_cpu_fault(const char* assertion, const char* file, uint32_t line, const char* function)
//       abandons the launch and does not return; `assertion` is null for a trap

} // namespace sheaf::abi
