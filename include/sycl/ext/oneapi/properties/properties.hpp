// sycl_ext_oneapi_properties: lists of properties whose types say which they are.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <cstddef>
#include <tuple>
#include <type_traits>

namespace sycl::detail {

// A list holds its properties in this order. The order is part of its type's name: only ever append.
enum class property_rank {
  device_image_scope,
  host_access,
  device_constant,
  initial_threshold,
  maximum_size,
  zero_init,
  data_placement,
  contiguous_memory,
  full_group,
  alignment,
  work_group_size,
  work_group_size_hint,
  sub_group_size,
  device_has,
  max_work_group_size,
  max_linear_work_group_size,
  nd_range_kernel,
  single_task_kernel,
  use_root_sync,
  work_group_scratch_size,
  cluster_size,
  work_group_progress,
  sub_group_progress,
  work_item_progress,
  indirectly_callable,
  calls_indirectly,
  input_data_placement,
  output_data_placement,
  prefetch_hint,
  unaliased,
  usm_kind,
  unranked = 1000,
};

// Each key of Sheaf's has a member `sheaf_rank`.
template <class Key, class = void> inline constexpr property_rank rank_of_key = property_rank::unranked;
template <class Key>
inline constexpr property_rank rank_of_key<Key, std::void_t<decltype(Key::sheaf_rank)>> = Key::sheaf_rank;

template <class Value, class = void> struct key_of {
  using type = void;
};
template <class Value> struct key_of<Value, std::void_t<typename Value::key_t>> {
  using type = typename Value::key_t;
};

// A key may give its values further members, as the template `sheaf_members` of their arguments.
template <class Key, class, class... Arguments> struct value_members {};
template <class Key, class... Arguments>
struct value_members<Key, std::void_t<typename Key::template sheaf_members<Arguments::value...>>,
                     Arguments...> : Key::template sheaf_members<Arguments::value...> {};

template <class Wanted, class... Values> constexpr std::size_t position_of() {
  std::size_t position = 0;
  static_cast<void>(((std::is_same_v<Wanted, Values> || (++position, false)) || ...));
  return position;
}

// Which of `Values` comes at `place` once they are sorted.
template <class... Values> constexpr std::size_t sorted_source(std::size_t place) {
  constexpr property_rank ranks[] = {rank_of_key<typename key_of<Values>::type>...};
  for (std::size_t source = 0;; ++source) {
    std::size_t earlier = 0;
    for (std::size_t other = 0; other < sizeof...(Values); ++other)
      earlier += ranks[other] < ranks[source] || (ranks[other] == ranks[source] && other < source);
    if (earlier == place) return source;
  }
}

// What sorting puts in the place of `Value`.
template <class Value, class... Values> struct sorted_in_place_of {
  using type =
      std::tuple_element_t<sorted_source<Values...>(position_of<Value, Values...>()), std::tuple<Values...>>;
};

template <class Value, class... Given>
constexpr Value given_or_default([[maybe_unused]] const Given&... given) {
  if constexpr ((std::is_same_v<Value, Given> || ...))
    return std::get<const Value&>(std::tie(given...));
  else
    return Value{};
}

} // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

template <class Key, class... Arguments>
struct property_value : sycl::detail::value_members<Key, void, Arguments...> {
  using key_t = Key;
};

template <class Key, class Argument> struct property_value<Key, Argument> {
  using key_t = Key;
  using value_t = Argument;
};

template <class Key, class T, T Value>
struct property_value<Key, std::integral_constant<T, Value>>
    : sycl::detail::value_members<Key, void, std::integral_constant<T, Value>> {
  using key_t = Key;
  using value_t = std::integral_constant<T, Value>;
  static constexpr T value = Value;
};

template <class Key, class... Left, class... Right>
constexpr bool operator==(property_value<Key, Left...> left, property_value<Key, Right...> right) {
  return std::is_same_v<decltype(left), decltype(right)>;
}

template <class Key, class... Left, class... Right>
constexpr bool operator!=(property_value<Key, Left...> left, property_value<Key, Right...> right) {
  return !(left == right);
}

template <class... Values> class properties : Values... {
  template <class Value> static constexpr bool holds = (std::is_same_v<Value, Values> || ...);

public:
  constexpr properties(Values... values) : Values(values)... {}
  // In any order, and without those that have a default.
  template <class... Given, std::enable_if_t<(holds<Given> && ...), int> = 0>
  constexpr properties([[maybe_unused]] Given... given)
      : Values(sycl::detail::given_or_default<Values>(given...))... {}

  template <class Key> static constexpr bool has_property() {
    return (std::is_same_v<typename Values::key_t, Key> || ...);
  }
  // A property whose value is known only at run time is its own key.
  template <class Key, std::enable_if_t<std::is_base_of_v<Key, properties>, int> = 0>
  constexpr Key get_property() const {
    return *this;
  }
  template <class Key, std::enable_if_t<!std::is_base_of_v<Key, properties>, bool> = true>
  static constexpr auto get_property() {
    static_assert(has_property<Key>(), "the list does not hold this property");
    return std::tuple_element_t<sycl::detail::position_of<Key, typename Values::key_t...>(),
                                std::tuple<Values...>>{};
  }
};

// The order of the arguments does not change the type.
template <class... Values>
properties(Values...) -> properties<typename sycl::detail::sorted_in_place_of<Values, Values...>::type...>;

using empty_properties_t = properties<>;

template <class T> struct is_property_list : std::false_type {};
template <class... Values> struct is_property_list<properties<Values...>> : std::true_type {};
template <class... Values> struct is_property_list<const properties<Values...>> : std::true_type {};

template <class Key>
struct is_property_key
    : std::bool_constant<sycl::detail::rank_of_key<Key> != sycl::detail::property_rank::unranked> {};
// Specialised beside each class that takes properties.
template <class Key, class Object> struct is_property_key_of : std::false_type {};

template <class Value>
struct is_property_value : is_property_key<typename sycl::detail::key_of<Value>::type> {};
template <class Value, class Object>
struct is_property_value_of : is_property_key_of<typename sycl::detail::key_of<Value>::type, Object> {};

template <class T> inline constexpr bool is_property_list_v = is_property_list<T>::value;
template <class Key> inline constexpr bool is_property_key_v = is_property_key<Key>::value;
template <class Key, class Object>
inline constexpr bool is_property_key_of_v = is_property_key_of<Key, Object>::value;
template <class Value> inline constexpr bool is_property_value_v = is_property_value<Value>::value;
template <class Value, class Object>
inline constexpr bool is_property_value_of_v = is_property_value_of<Value, Object>::value;

} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/epilogue.hpp>
