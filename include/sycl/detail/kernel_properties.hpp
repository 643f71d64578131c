// How properties reach the compiler and the launch. A property's key says what it does, by any of:
//   sheaf_effect     what the compiler is told, with the value's template arguments
//   sheaf_apply      called with the handler and the value, before the launch
#pragma once

#include <sheaf/function_property.hpp>
#include <sycl/detail/kernel_entry.hpp>
#include <sycl/ext/oneapi/properties/properties.hpp>

// Of annotations with one text, a definition would inherit only the first.
#ifdef __clang__
#define SYCL_EXT_ONEAPI_FUNCTION_PROPERTY(...)                                                               \
  __attribute__((annotate("sheaf.property " #__VA_ARGS__, ::sycl::detail::property_numbers(__VA_ARGS__))))
#else
#define SYCL_EXT_ONEAPI_FUNCTION_PROPERTY(...)
#endif

namespace sycl {
class handler;
class kernel;
} // namespace sycl

namespace sycl::ext::oneapi::experimental {
struct properties_tag {};
} // namespace sycl::ext::oneapi::experimental

namespace sycl::detail {

using ext::oneapi::experimental::is_property_list_v;
using sheaf::abi::function_property;

template <class Key, class = void> inline constexpr auto effect_of = function_property::none;
template <class Key>
inline constexpr auto effect_of<Key, std::void_t<decltype(Key::sheaf_effect)>> = Key::sheaf_effect;

// Whether a kernel with the property, or any in the list, must be compiled for it.
template <class Value>
inline constexpr bool changes_compilation =
    effect_of<typename key_of<Value>::type> != function_property::none &&
    effect_of<typename key_of<Value>::type> != function_property::root_sync;
template <class... Values>
inline constexpr bool changes_compilation<ext::oneapi::experimental::properties<Values...>> =
    (changes_compilation<Values> || ...);

template <class Argument> inline constexpr long long number_in = 0;
template <class T, T Value>
inline constexpr long long number_in<std::integral_constant<T, Value>> = static_cast<long long>(Value);

template <class Key, class... Arguments>
constexpr auto property_numbers(ext::oneapi::experimental::property_value<Key, Arguments...>) {
  return detail::attribute_values(effect_of<Key>, number_in<Arguments>...);
}

// A kernel has the properties of the functions that it calls.
template <class Value> SYCL_EXT_ONEAPI_FUNCTION_PROPERTY(Value{}) void have_property() {}

template <class Value> void tell_compiler_of() {
  if constexpr (effect_of<typename Value::key_t> != function_property::none) have_property<Value>();
}
template <class... Values> void tell_compiler(const ext::oneapi::experimental::properties<Values...>*) {
  (tell_compiler_of<Values>(), ...);
}

template <class Value, class List>
auto apply_property(handler& commands, const List& list, int)
    -> decltype(Value::key_t::sheaf_apply(commands, std::declval<Value>())) {
  Value::key_t::sheaf_apply(commands, list.template get_property<typename Value::key_t>());
}
template <class Value, class List> void apply_property(handler&, const List&, long) {}

template <class... Values>
void apply_properties([[maybe_unused]] handler& commands,
                      [[maybe_unused]] const ext::oneapi::experimental::properties<Values...>& list) {
  (detail::apply_property<Values>(commands, list, 0), ...);
}

template <class Functor>
using embedded_properties_t =
    std::decay_t<decltype(std::declval<Functor&>().get(ext::oneapi::experimental::properties_tag{}))>;
template <class Functor, class = void> inline constexpr bool embeds_properties = false;
template <class Functor>
inline constexpr bool
    embeds_properties<Functor, std::enable_if_t<is_property_list_v<embedded_properties_t<Functor>>>> = true;

// The extension's first version had a `get` that was not const.
template <class Functor> void apply_embedded_properties(handler& commands, const Functor& functor) {
  detail::apply_properties(commands,
                           const_cast<Functor&>(functor).get(ext::oneapi::experimental::properties_tag{}));
}

template <class Functor, class List> struct with_properties {
  template <class... Arguments>
  auto operator()(Arguments&&... arguments) const
      -> decltype(void(std::declval<const Functor&>()(static_cast<Arguments&&>(arguments)...))) {
    detail::tell_compiler(static_cast<List*>(nullptr));
    if constexpr (embeds_properties<Functor>)
      detail::tell_compiler(static_cast<embedded_properties_t<Functor>*>(nullptr));
    functor(static_cast<Arguments&&>(arguments)...);
  }

  Functor functor;
};

// Applies the list to the launch, and returns the function object to launch in place of `functor`.
template <class Functor, class... Values>
decltype(auto) attach_properties(handler& commands,
                                 const ext::oneapi::experimental::properties<Values...>& list,
                                 const Functor& functor) {
  detail::apply_properties(commands, list);
  if constexpr ((changes_compilation<Values> || ...)) {
    static_assert(!std::is_same_v<Functor, kernel>,
                  "a sycl::kernel is compiled already, so it takes only properties of the launch");
    if constexpr (embeds_properties<Functor>) detail::apply_embedded_properties(commands, functor);
    return with_properties<Functor, ext::oneapi::experimental::properties<Values...>>{functor};
  } else {
    return (functor);
  }
}

} // namespace sycl::detail
