// sycl_ext_oneapi_group_load_store: a group moves a run of elements, each item some of them.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/collectives.hpp>
#include <sycl/ext/oneapi/properties/properties.hpp>
#include <sycl/span.hpp>
#include <sycl/vec.hpp>

#include <memory>

namespace sycl::ext::oneapi::experimental {

enum class data_placement_enum { blocked, striped };

struct data_placement_key {
  static constexpr auto sheaf_rank = sycl::detail::property_rank::data_placement;
  template <data_placement_enum Placement>
  using value_t = property_value<data_placement_key, std::integral_constant<data_placement_enum, Placement>>;
};

struct contiguous_memory_key {
  static constexpr auto sheaf_rank = sycl::detail::property_rank::contiguous_memory;
  using value_t = property_value<contiguous_memory_key>;
};

struct full_group_key {
  static constexpr auto sheaf_rank = sycl::detail::property_rank::full_group;
  using value_t = property_value<full_group_key>;
};

struct alignment_key {
  static constexpr auto sheaf_rank = sycl::detail::property_rank::alignment;
  template <int Bytes> using value_t = property_value<alignment_key, std::integral_constant<int, Bytes>>;
};

template <data_placement_enum Placement>
inline constexpr data_placement_key::value_t<Placement> data_placement;
inline constexpr data_placement_key::value_t<data_placement_enum::blocked> data_placement_blocked;
inline constexpr data_placement_key::value_t<data_placement_enum::striped> data_placement_striped;
inline constexpr contiguous_memory_key::value_t contiguous_memory;
inline constexpr full_group_key::value_t full_group;
template <int Bytes> inline constexpr alignment_key::value_t<Bytes> alignment;

} // namespace sycl::ext::oneapi::experimental

namespace sycl::detail {

template <class Group, class Properties>
using if_group_and_properties =
    std::enable_if_t<is_group_v<Group> && ext::oneapi::experimental::is_property_list_v<Properties>, int>;

template <class Properties> constexpr bool is_striped() {
  using namespace ext::oneapi::experimental;
  if constexpr (Properties::template has_property<data_placement_key>())
    return Properties::template get_property<data_placement_key>().value == data_placement_enum::striped;
  else
    return false;
}

template <class Properties, class Iterator> Iterator with_known_alignment(Iterator first) {
  using ext::oneapi::experimental::alignment_key;
  if constexpr (Properties::template has_property<alignment_key>()) {
    static_assert(std::is_pointer_v<Iterator>,
                  "the property 'alignment' needs a pointer, and no other iterator");
    constexpr std::size_t bytes = Properties::template get_property<alignment_key>().value;
    return static_cast<Iterator>(__builtin_assume_aligned(first, bytes));
  } else {
    return first;
  }
}

// Calls `visit(element, number)` for each of the caller's. As in DPC++, the group meets before and after, so
// that it may store where it has loaded in another placement.
template <class Properties, std::size_t Count, class Group, class Iterator, class Visit>
void visit_own_elements(Group team, Iterator first, Visit visit) {
  static_assert(Count != dynamic_extent, "a group loads and stores only spans of a fixed size");
  using distance = typename std::iterator_traits<Iterator>::difference_type;
  const std::size_t rank = team.get_local_linear_id();
  first = detail::with_known_alignment<Properties>(first);
  group_barrier(team);
  for (std::size_t number = 0; number < Count; ++number) {
    const std::size_t place =
        is_striped<Properties>() ? number * team.get_local_linear_range() + rank : rank * Count + number;
    visit(first[static_cast<distance>(place)], number);
  }
  group_barrier(team);
}

} // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

template <class Group, class Iterator, class T, std::size_t Count, class Properties = empty_properties_t,
          sycl::detail::if_group_and_properties<Group, Properties> = 0>
void group_load(Group team, Iterator from, span<T, Count> to, Properties = {}) {
  sycl::detail::visit_own_elements<Properties, Count>(
      team, from, [&](auto&& element, std::size_t number) { to[number] = static_cast<T>(element); });
}
template <class Group, class Iterator, class T, int Count, class Properties = empty_properties_t,
          sycl::detail::if_group_and_properties<Group, Properties> = 0,
          std::enable_if_t<std::is_convertible_v<sycl::detail::pointee_t<Iterator>, T>, int> = 0>
void group_load(Group team, Iterator from, vec<T, Count>& to, Properties given = {}) {
  experimental::group_load(team, from, span<T, Count>(&to[0], Count), given);
}
template <class Group, class Iterator, class T, class Properties = empty_properties_t,
          sycl::detail::if_group_and_properties<Group, Properties> = 0,
          std::enable_if_t<std::is_convertible_v<sycl::detail::pointee_t<Iterator>, T>, int> = 0>
void group_load(Group team, Iterator from, T& to, Properties given = {}) {
  experimental::group_load(team, from, span<T, 1>(std::addressof(to), 1), given);
}

template <class Group, class T, std::size_t Count, class Iterator, class Properties = empty_properties_t,
          sycl::detail::if_group_and_properties<Group, Properties> = 0>
void group_store(Group team, span<T, Count> from, Iterator to, Properties = {}) {
  using element_type = sycl::detail::pointee_t<Iterator>;
  sycl::detail::visit_own_elements<Properties, Count>(team, to, [&](auto&& element, std::size_t number) {
    element = static_cast<element_type>(from[number]);
  });
}
template <class Group, class T, int Count, class Iterator, class Properties = empty_properties_t,
          sycl::detail::if_group_and_properties<Group, Properties> = 0,
          std::enable_if_t<!std::is_same_v<vec<T, Count>, sycl::detail::pointee_t<Iterator>>, int> = 0>
void group_store(Group team, const vec<T, Count>& from, Iterator to, Properties given = {}) {
  experimental::group_store(team, span<const T, Count>(&from[0], Count), to, given);
}
template <class Group, class T, class Iterator, class Properties = empty_properties_t,
          sycl::detail::if_group_and_properties<Group, Properties> = 0,
          std::enable_if_t<std::is_convertible_v<T, sycl::detail::pointee_t<Iterator>>, int> = 0>
void group_store(Group team, const T& from, Iterator to, Properties given = {}) {
  experimental::group_store(team, span<const T, 1>(std::addressof(from), 1), to, given);
}

} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/epilogue.hpp>
