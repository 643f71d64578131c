// The target-neutral operations of device code. The compiler replaces these functions by name when it
// lifts a kernel; the bodies here are what host code gets, as the only item of its group.
#pragma once

#include <sycl/version.hpp>

#include <cstddef>
#include <cstdint>

// Tells the compiler what kind of member of a closure the class is: "accessor", "local_accessor" or
// "local_memory".
#define SHEAF_MEMBER_KIND(kind) __attribute__((SHEAF_ANNOTATE("sheaf." kind)))
#ifdef __clang__
#define SHEAF_MAY_BE_PADDING __attribute__((maybe_undef))
#else
#define SHEAF_MAY_BE_PADDING
#endif

namespace sycl::detail {

enum class device_feature : std::uint32_t {
  hardware_lanes, // shuffles are instructions; without it items run in turn and every collective is a barrier
  sub_group_reduce, // __sheaf_sub_group_reduce
  group_count_if,   // __sheaf_group_count_if
  items_one_by_one, // __sheaf_begin_item and its kin; only in the copy of a kernel that graphs fuse
  real_groups,      // only in the form of a hierarchical kernel that has a thread for each item
  whole_rows,       // only in the copy of a kernel for groups whose size is a multiple of 32
  short_last_row,   // only in its other copy
  texture_units,    // the functions of texture_builtins.hpp
  matrix_units,     // the functions of matrix_builtins.hpp, for half and 8-bit integers
  all_matrix_types, // and for the other types
  async_unit,       // the barriers of async_builtins.hpp
  async_copies,     // __sheaf_start_copy; only where an item goes on to await its copies
};
enum class shuffle_mode : std::uint32_t { index, up, down, butterfly };
enum class lane_reduction : std::uint32_t {
  add,
  min_signed,
  max_signed,
  min_unsigned,
  max_unsigned,
  all,
  any,
  parity
};
enum class atomic_scope : std::uint32_t { work_group, device, system };
enum class pointer_space : std::uint32_t { global_memory, local_memory, private_memory };

} // namespace sycl::detail

extern "C" {

// Folded before kernels are checked, so the host's side of a branch on it may do anything.
inline bool __sheaf_is_device() noexcept { return false; }
// Folded for each target. Both sides of a branch on it must be valid device code.
inline bool __sheaf_has(sycl::detail::device_feature) noexcept { return false; }

// Positions in an nd_range kernel. Axis 0 varies fastest, so it is SYCL's last dimension.
inline std::size_t __sheaf_local_id(unsigned /*axis*/) noexcept { return 0; }
inline std::size_t __sheaf_local_size(unsigned /*axis*/) noexcept { return 1; }
inline std::size_t __sheaf_group_id(unsigned /*axis*/) noexcept { return 0; }
inline std::size_t __sheaf_group_count(unsigned /*axis*/) noexcept { return 1; }
// The linear local id modulo 32.
inline std::uint32_t __sheaf_lane_id() noexcept { return 0; }
// 32, or the smaller power of two that the kernel requires. Folded before a target sees the code.
inline std::uint32_t __sheaf_sub_group_width() noexcept { return 32; }

// `members` has a bit for each lane that the sub-group really has. Barriers order memory in the group.
inline void __sheaf_group_barrier() noexcept {}
// Guards the reuse of static local memory: a group barrier only where the kernel may come by twice.
inline void __sheaf_reuse_barrier() noexcept {}
inline void __sheaf_sub_group_barrier(std::uint32_t /*members*/) noexcept {}
// Lanes count from the start of the caller's run of `width`. `index` wraps, and `up` and `down` give the
// caller's own value for a source outside the run. Any other missing lane gives any value.
inline std::uint32_t __sheaf_shuffle(sycl::detail::shuffle_mode, std::uint32_t /*members*/,
                                     SHEAF_MAY_BE_PADDING std::uint32_t value, std::uint32_t /*operand*/,
                                     std::uint32_t /*width*/) noexcept {
  return value;
}
// The bits of other lanes than the members may be set too.
inline std::uint32_t __sheaf_ballot(std::uint32_t /*members*/, bool vote) noexcept { return vote ? 1 : 0; }
inline std::uint32_t __sheaf_sub_group_reduce(sycl::detail::lane_reduction, std::uint32_t /*members*/,
                                              std::uint32_t value) noexcept {
  return value;
}
// A group barrier that counts the true votes.
inline std::uint32_t __sheaf_group_count_if(bool vote) noexcept { return vote ? 1 : 0; }

// The same for a part of a sub-group, whose other lanes may be anywhere.
inline void __sheaf_part_barrier(std::uint32_t /*members*/) noexcept {}
inline std::uint32_t __sheaf_part_shuffle(sycl::detail::shuffle_mode, std::uint32_t /*members*/,
                                          SHEAF_MAY_BE_PADDING std::uint32_t value, std::uint32_t /*operand*/,
                                          std::uint32_t /*width*/) noexcept {
  return value;
}
inline std::uint32_t __sheaf_part_ballot(std::uint32_t /*members*/, bool vote) noexcept {
  return vote ? 1 : 0;
}
// The lanes that happen to make this call at the same moment.
inline std::uint32_t __sheaf_running_lanes() noexcept { return 1; }
// The lanes of the sub-group that have come here by the same way. Those that it lacks may be set too.
inline std::uint32_t __sheaf_tangle() noexcept { return 1; }
// One item of each work-group calls it, and waits for those of all the others. It orders memory on the
// device.
inline void __sheaf_root_barrier() noexcept {}

// Gives its scope to the __atomic_* operations on the returned pointer; others have system scope.
inline void* __sheaf_scoped(void* address, sycl::detail::atomic_scope) noexcept { return address; }
// `order` is one of the __ATOMIC_* values.
inline void __sheaf_fence(int order, sycl::detail::atomic_scope) noexcept { __atomic_thread_fence(order); }
// Promises that loads through the returned pointer read global memory that the kernel never writes.
inline const void* __sheaf_read_only(const void* address) noexcept { return address; }

// The local memory that the launch asked for, aligned to 256 bytes.
inline void* __sheaf_local_memory() noexcept { return nullptr; }
// Local memory of its own for each call, once inlined. Both arguments are constants.
inline void* __sheaf_static_local_memory(std::size_t /*size*/, std::size_t /*alignment*/) noexcept {
  return nullptr;
}
// Local memory that all collectives may share, so a barrier must precede its reuse. Constants again.
inline void* __sheaf_collective_memory(std::size_t /*size*/, std::size_t /*alignment*/) noexcept {
  return nullptr;
}
inline sycl::detail::pointer_space __sheaf_space_of(const void*) noexcept {
  return sycl::detail::pointer_space::global_memory;
}

// A kernel that shares a range among its threads says here where each item starts and ends, so that other
// kernels' items of that number can be put in front. Only then does the item learn its coordinates.
inline void __sheaf_begin_item(std::size_t /*number*/, std::size_t /*size_x*/, std::size_t /*size_y*/,
                               std::size_t /*size_z*/) noexcept {}
inline std::size_t __sheaf_item_coordinate(unsigned /*axis*/) noexcept { return 0; }
inline void __sheaf_end_item() noexcept {}

// Around the code that each item of a hierarchical kernel runs. Removed before a target sees the code.
inline void __sheaf_begin_items() noexcept {}
inline void __sheaf_end_items() noexcept {}

// No device runs a kernel that reaches this, or with `if_narrow` one that also requires sub-groups of fewer
// than 32 items. Its submission throws the reason. Both are constants. Removed before a target sees the code.
inline void __sheaf_refuse(const char* /*reason*/, bool /*if_narrow*/) noexcept {}

// The launch's value of the specialization constant whose id, a global that starts with its default
// value, is at `id`. The runtime puts it behind the kernel's arguments. All arguments are constants.
inline const void* __sheaf_specialization_constant(const void* id, std::size_t /*size*/,
                                                   std::size_t /*alignment*/) noexcept {
  return id;
}
}
