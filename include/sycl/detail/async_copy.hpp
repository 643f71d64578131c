// A group's copy from global to local memory, which goes on while its items do.
#pragma once

#include <sycl/detail/async_builtins.hpp>
#include <sycl/detail/lanes.hpp>

#include <type_traits>

namespace sycl::detail {

// Starts the caller's share. Returns false, having done nothing, if the hardware cannot make this copy.
template <class T>
bool start_group_copy(T* to, const T* from, std::size_t count, std::size_t stride) noexcept {
  constexpr std::uint32_t widest = 16, piece = alignof(T) < widest ? alignof(T) : widest;
  // The type of a multi_ptr is only its author's word.
  if (__sheaf_space_of(to) != pointer_space::local_memory ||
      __sheaf_space_of(from) != pointer_space::global_memory)
    return false;
  auto* to_bytes = reinterpret_cast<char*>(to);
  const auto* from_bytes = reinterpret_cast<const char*>(from);
  const std::uint32_t rank = rank_in_group(), items = items_in_group();
  // It fits in local memory.
  const auto size = static_cast<std::uint32_t>(count * sizeof(T));

  if (stride == 1 &&
      (reinterpret_cast<std::uintptr_t>(to) | reinterpret_cast<std::uintptr_t>(from)) % widest == 0) {
    const std::uint32_t whole = size / widest * widest;
    for (std::uint32_t at = rank * widest; at < whole; at += items * widest)
      __sheaf_start_copy(to_bytes + at, from_bytes + at, widest);
#pragma GCC unroll 1
    for (std::uint32_t at = whole + rank; at < size; at += items) to_bytes[at] = from_bytes[at];
    return true;
  }
  if constexpr (piece >= 4)
    for (std::uint32_t at = rank * piece; at < size; at += items * piece)
      __sheaf_start_copy(to_bytes + at, from_bytes + at / sizeof(T) * stride * sizeof(T) + at % sizeof(T),
                         piece);
  return piece >= 4;
}

} // namespace sycl::detail
