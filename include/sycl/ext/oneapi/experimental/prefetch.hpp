// sycl_ext_oneapi_prefetch: an item or a group asks for global memory to be brought into a cache.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/async_builtins.hpp>
#include <sycl/ext/oneapi/properties/properties.hpp>
#include <sycl/group.hpp>

namespace sycl::ext::oneapi::experimental {

enum class cache_level { L1, L2, L3, L4 };
struct nontemporal;

struct prefetch_hint_key {
  static constexpr auto sheaf_rank = sycl::detail::property_rank::prefetch_hint;
  template <cache_level Level, class Hint>
  using value_t = property_value<prefetch_hint_key, std::integral_constant<cache_level, Level>, Hint>;
};

template <cache_level Level, class Hint>
inline constexpr prefetch_hint_key::value_t<Level, Hint> prefetch_hint;
inline constexpr prefetch_hint_key::value_t<cache_level::L1, void> prefetch_hint_L1;
inline constexpr prefetch_hint_key::value_t<cache_level::L2, void> prefetch_hint_L2;
inline constexpr prefetch_hint_key::value_t<cache_level::L3, void> prefetch_hint_L3;
inline constexpr prefetch_hint_key::value_t<cache_level::L4, void> prefetch_hint_L4;
inline constexpr prefetch_hint_key::value_t<cache_level::L1, nontemporal> prefetch_hint_L1_nt;
inline constexpr prefetch_hint_key::value_t<cache_level::L2, nontemporal> prefetch_hint_L2_nt;
inline constexpr prefetch_hint_key::value_t<cache_level::L3, nontemporal> prefetch_hint_L3_nt;
inline constexpr prefetch_hint_key::value_t<cache_level::L4, nontemporal> prefetch_hint_L4_nt;

} // namespace sycl::ext::oneapi::experimental

namespace sycl::detail::prefetches {

using ext::oneapi::experimental::cache_level;
using ext::oneapi::experimental::prefetch_hint_key;

// Twice the level, and one more if the data will not be used again.
inline constexpr int no_hint = 8;
template <class Value> inline constexpr int distance_of = no_hint;
template <cache_level Level, class Hint>
inline constexpr int distance_of<prefetch_hint_key::value_t<Level, Hint>> =
    2 * static_cast<int>(Level) + std::is_same_v<Hint, ext::oneapi::experimental::nontemporal>;

template <class... Values> constexpr int nearest(const ext::oneapi::experimental::properties<Values...>*) {
  int least = no_hint;
  ((least = distance_of<Values> < least ? distance_of<Values> : least), ...);
  return least % no_hint;
}

template <class T>
inline constexpr std::size_t size_of = sizeof(std::conditional_t<std::is_void_v<T>, char, T>);

// The caller takes every `step`-th cache line, from number `first` on.
template <class Properties, class T>
void fetch(const T* start, std::size_t count, std::size_t first = 0, std::size_t step = 1) noexcept {
  constexpr int distance = prefetches::nearest(static_cast<const Properties*>(nullptr));
  constexpr int locality = distance % 2 == 1 ? 0 : distance < 4 ? 3 - distance / 2 : 1;
  const bool is_gpu = __sheaf_has(device_feature::hardware_lanes);
  const std::size_t line = is_gpu ? 128 : 64, size = count * size_of<T>;
  // The start may lie within a line, so the last byte may need one more.
  const std::size_t reach =
      size <= alignof(std::conditional_t<std::is_void_v<T>, char, T>) ? size : size + line - 1;
  for (std::size_t offset = first * line; offset < reach; offset += step * line) {
    const char* address =
        static_cast<const char*>(static_cast<const void*>(start)) + (offset < size ? offset : size - 1);
    if (is_gpu)
      __sheaf_prefetch(address, distance >= 2);
    else
      __builtin_prefetch(address, 0, locality);
  }
}

template <class T> const T* address_of(T* start) noexcept { return start; }
template <class T, addrspace Space, access::decorated Decorated,
          std::enable_if_t<is_global(Space) || Space == addrspace::generic_space, int> = 0>
const T* address_of(multi_ptr<T, Space, Decorated> start) noexcept {
  return start.get();
}

template <class Properties, class Pointer = void*>
using if_hints =
    std::enable_if_t<ext::oneapi::experimental::is_property_list_v<Properties> &&
                         std::is_pointer_v<decltype(prefetches::address_of(std::declval<Pointer>()))>,
                     int>;
template <class Properties, access_mode Mode>
using if_reads =
    std::enable_if_t<Mode == access_mode::read || Mode == access_mode::read_write, if_hints<Properties>>;

} // namespace sycl::detail::prefetches

namespace sycl::ext::oneapi::experimental {

// `Pointer` is a plain one, or a multi_ptr that may point to global memory. A void one counts bytes.
template <class Pointer, class Properties = empty_properties_t,
          sycl::detail::prefetches::if_hints<Properties, Pointer> = 0>
void prefetch(Pointer start, std::size_t count, Properties = {}) {
  sycl::detail::prefetches::fetch<Properties>(sycl::detail::prefetches::address_of(start), count);
}
template <class Pointer, class Properties = empty_properties_t,
          sycl::detail::prefetches::if_hints<Properties, Pointer> = 0>
void prefetch(Pointer start, Properties hints = {}) {
  experimental::prefetch(start, 1, hints);
}
template <class T, int Dimensions, access_mode Mode, access::placeholder IsPlaceholder,
          class Properties = empty_properties_t, sycl::detail::prefetches::if_reads<Properties, Mode> = 0>
void prefetch(const accessor<T, Dimensions, Mode, target::device, IsPlaceholder>& source,
              id<+Dimensions> offset, std::size_t count, Properties hints = {}) {
  experimental::prefetch(&source[offset], count, hints);
}
template <class T, int Dimensions, access_mode Mode, access::placeholder IsPlaceholder,
          class Properties = empty_properties_t, sycl::detail::prefetches::if_reads<Properties, Mode> = 0>
void prefetch(const accessor<T, Dimensions, Mode, target::device, IsPlaceholder>& source,
              id<+Dimensions> offset, Properties hints = {}) {
  experimental::prefetch(&source[offset], 1, hints);
}

template <class Group, class Pointer, class Properties = empty_properties_t,
          sycl::detail::if_group<Group> = 0, sycl::detail::prefetches::if_hints<Properties, Pointer> = 0>
void joint_prefetch(Group team, Pointer start, std::size_t count, Properties = {}) {
  sycl::detail::prefetches::fetch<Properties>(sycl::detail::prefetches::address_of(start), count,
                                              team.get_local_linear_id(), team.get_local_linear_range());
}
template <class Group, class Pointer, class Properties = empty_properties_t,
          sycl::detail::if_group<Group> = 0, sycl::detail::prefetches::if_hints<Properties, Pointer> = 0>
void joint_prefetch(Group team, Pointer start, Properties hints = {}) {
  experimental::joint_prefetch(team, start, 1, hints);
}
template <class Group, class T, int Dimensions, access_mode Mode, access::placeholder IsPlaceholder,
          class Properties = empty_properties_t, sycl::detail::prefetches::if_reads<Properties, Mode> = 0>
void joint_prefetch(Group team, const accessor<T, Dimensions, Mode, target::device, IsPlaceholder>& source,
                    id<+Dimensions> offset, std::size_t count, Properties hints = {}) {
  experimental::joint_prefetch(team, &source[offset], count, hints);
}
template <class Group, class T, int Dimensions, access_mode Mode, access::placeholder IsPlaceholder,
          class Properties = empty_properties_t, sycl::detail::prefetches::if_reads<Properties, Mode> = 0>
void joint_prefetch(Group team, const accessor<T, Dimensions, Mode, target::device, IsPlaceholder>& source,
                    id<+Dimensions> offset, Properties hints = {}) {
  experimental::joint_prefetch(team, &source[offset], 1, hints);
}

} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/epilogue.hpp>
