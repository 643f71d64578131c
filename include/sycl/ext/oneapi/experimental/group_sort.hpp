// sycl_ext_oneapi_group_sort. Each function takes a group and a sorter, or a group with scratch memory and
// perhaps a comparison.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/ext/oneapi/experimental/group_helpers_sorters.hpp>

namespace sycl::ext::oneapi::experimental {

template <class Team, class Ptr, class Order = std::less<>>
void joint_sort(Team team, Ptr first, Ptr last, Order order = {}) {
  if constexpr (is_group_v<Team>)
    order(team, first, last);
  else
    default_sorters::joint_sorter<Order>(team.get_memory(), order)(team.get_group(), first, last);
}

template <class Team, class T, class Order = std::less<>>
T sort_over_group(Team team, T value, Order order = {}) {
  if constexpr (is_group_v<Team>)
    return order(team, value);
  else
    return default_sorters::group_sorter<T, Order>(team.get_memory(), order)(team.get_group(), value);
}

template <class Team, class T, std::size_t Count, class Order = std::less<>,
          class Properties = empty_properties_t>
void sort_over_group(Team team, span<T, Count> values, Order order = {},
                     [[maybe_unused]] Properties placement = {}) {
  if constexpr (is_property_list_v<Order>)
    experimental::sort_over_group(team, values, std::less<>(), order);
  else if constexpr (is_group_v<Team>)
    order(team, values, placement);
  else
    default_sorters::group_sorter<T, Order, Count>(team.get_memory(), order)(team.get_group(), values,
                                                                             placement);
}

template <class Team, class Key, class Value, class Order = std::less<>>
std::tuple<Key, Value> sort_key_value_over_group(Team team, Key key, Value value, Order order = {}) {
  if constexpr (is_group_v<Team>)
    return order(team, key, value);
  else
    return default_sorters::group_key_value_sorter<Key, Value, Order>(team.get_memory(),
                                                                      order)(team.get_group(), key, value);
}

template <class Team, class Key, class Value, std::size_t Count, class Order = std::less<>,
          class Properties = empty_properties_t>
void sort_key_value_over_group(Team team, span<Key, Count> keys, span<Value, Count> values, Order order = {},
                               [[maybe_unused]] Properties placement = {}) {
  if constexpr (is_property_list_v<Order>)
    experimental::sort_key_value_over_group(team, keys, values, std::less<>(), order);
  else if constexpr (is_group_v<Team>)
    order(team, keys, values, placement);
  else
    default_sorters::group_key_value_sorter<Key, Value, Order, Count>(team.get_memory(), order)(
        team.get_group(), keys, values, placement);
}

} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/epilogue.hpp>
