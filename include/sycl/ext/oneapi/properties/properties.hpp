// Lists of properties whose types say which they are.
#pragma once

#include <type_traits>

namespace sycl::ext::oneapi::experimental {

template <class Key, class... Arguments> struct property_value {
  using key_t = Key;
};

template <class Key, class T, T Value> struct property_value<Key, std::integral_constant<T, Value>> {
  using key_t = Key;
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
public:
  constexpr properties(Values... values) : Values(values)... {}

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
    return value_for<Key>(properties(Values{}...));
  }

private:
  template <class Key, class... Arguments>
  static constexpr auto value_for(property_value<Key, Arguments...> value) {
    return value;
  }
};

using empty_properties_t = properties<>;

} // namespace sycl::ext::oneapi::experimental
