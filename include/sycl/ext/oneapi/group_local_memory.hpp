// sycl_ext_oneapi_local_memory
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/collectives.hpp>

#include <new>
#include <utility>

namespace sycl::detail {

template <class T, class Group> T* group_local_storage() noexcept {
  static_assert(std::is_trivially_destructible_v<T>, "group-local objects are never destroyed");
  static_assert(is_group_v<Group> && !is_sub_group<Group>, "local memory belongs to a work-group");
  return local_array<T, 1>();
}

} // namespace sycl::detail

namespace sycl::ext::oneapi {

template <class T, class Group> local_ptr<T> group_local_memory_for_overwrite(Group group) {
  T* const object = sycl::detail::group_local_storage<T, Group>();
  if constexpr (!std::is_trivially_default_constructible_v<T>) {
    if (group.leader()) ::new (static_cast<void*>(object)) T;
    group_barrier(group);
  }
  return object;
}

template <class T, class Group, class... Arguments>
local_ptr<T> group_local_memory(Group group, Arguments&&... arguments) {
  T* const object = sycl::detail::group_local_storage<T, Group>();
  using element = std::remove_all_extents_t<T>;
  if constexpr (sizeof...(Arguments) == 0 && std::is_arithmetic_v<element>) {
    constexpr std::size_t size = sizeof(T);
    const std::size_t threads =
        sycl::detail::group_access::is_one_thread(group) ? 1 : group.get_local_linear_range();
    for (std::size_t i = group.get_local_linear_id(); i < size / sizeof(element); i += threads)
      reinterpret_cast<element*>(object)[i] = 0;
  } else if (group.leader()) {
    if constexpr (std::is_aggregate_v<T>)
      ::new (static_cast<void*>(object)) T{std::forward<Arguments>(arguments)...};
    else
      ::new (static_cast<void*>(object)) T(std::forward<Arguments>(arguments)...);
  }
  group_barrier(group);
  return object;
}

} // namespace sycl::ext::oneapi

#include <sycl/detail/epilogue.hpp>
