// The properties of annotated_ptr and annotated_arg.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/ext/oneapi/experimental/group_load_store.hpp> // for alignment
#include <sycl/usm.hpp>

namespace sycl::ext::oneapi::experimental {

template <class T, class Properties = empty_properties_t> class annotated_ptr;
template <class T, class Properties = empty_properties_t> class annotated_arg;

struct unaliased_key {
  static constexpr auto sheaf_rank = sycl::detail::property_rank::unaliased;
  using value_t = property_value<unaliased_key>;
};

struct usm_kind_key {
  static constexpr auto sheaf_rank = sycl::detail::property_rank::usm_kind;
  template <sycl::usm::alloc Kind>
  using value_t = property_value<usm_kind_key, std::integral_constant<sycl::usm::alloc, Kind>>;
};

inline constexpr unaliased_key::value_t unaliased;
template <sycl::usm::alloc Kind> inline constexpr usm_kind_key::value_t<Kind> usm_kind;
inline constexpr usm_kind_key::value_t<sycl::usm::alloc::device> usm_kind_device;
inline constexpr usm_kind_key::value_t<sycl::usm::alloc::host> usm_kind_host;
inline constexpr usm_kind_key::value_t<sycl::usm::alloc::shared> usm_kind_shared;

} // namespace sycl::ext::oneapi::experimental

namespace sycl::detail::annotations {

namespace oneapi = ext::oneapi::experimental;

template <class Key>
using describes_pointer = std::bool_constant<std::is_same_v<Key, oneapi::alignment_key> ||
                                             std::is_same_v<Key, oneapi::unaliased_key> ||
                                             std::is_same_v<Key, oneapi::usm_kind_key>>;

// The union of lists and single properties.
template <class List, class... More> struct merged;
template <class... Values> struct merged<oneapi::properties<Values...>> {
  using type = decltype(oneapi::properties{Values{}...});
};
template <class... Values, class... Others, class... More>
struct merged<oneapi::properties<Values...>, oneapi::properties<Others...>, More...>
    : merged<oneapi::properties<Values...>, Others..., More...> {};
template <class... Values, class Value, class... More>
struct merged<oneapi::properties<Values...>, Value, More...>
    : merged<std::conditional_t<(std::is_same_v<Values, Value> || ...), oneapi::properties<Values...>,
                                oneapi::properties<Values..., Value>>,
             More...> {
  static_assert(((std::is_same_v<Values, Value> ||
                  !std::is_same_v<typename Values::key_t, typename Value::key_t>) &&
                 ...),
                "a property is given twice, with different values");
};
template <class... Parts>
using merged_t = typename merged<oneapi::properties<>, std::remove_cv_t<Parts>...>::type;

template <class... Parts>
using if_properties =
    std::enable_if_t<((oneapi::is_property_list_v<Parts> || oneapi::is_property_value_v<Parts>) && ...), int>;

template <class List> constexpr std::size_t alignment_in() {
  if constexpr (List::template has_property<oneapi::alignment_key>())
    return List::template get_property<oneapi::alignment_key>().value;
  else
    return 0;
}

// The base of both classes. `T` is what they hold.
template <class T, class List> class annotated {
  static_assert(oneapi::is_property_list_v<List>, "the second argument must be a list of properties");
};
template <class T, class... Values>
class annotated<T, const oneapi::properties<Values...>> : public annotated<T, oneapi::properties<Values...>> {
};
template <class T, class... Values> class annotated<T, oneapi::properties<Values...>> {
  using list = oneapi::properties<Values...>;
  static constexpr std::size_t bytes = alignment_in<list>();
  static_assert((describes_pointer<typename Values::key_t>::value && ...),
                "the properties of a pointer are alignment, unaliased and usm_kind");
  static_assert(std::is_pointer_v<T> || sizeof...(Values) == 0, "only a pointer can have these properties");
  static_assert((bytes & (bytes - 1)) == 0, "an alignment is a power of two");

public:
  template <class Key> static constexpr bool has_property() { return list::template has_property<Key>(); }
  template <class Key> static constexpr auto get_property() { return list::template get_property<Key>(); }

protected:
  template <class... Given> static constexpr void expect_among_own() {
    static_assert(std::is_same_v<merged_t<list, Given...>, merged_t<list>>,
                  "the type must have all the properties that its constructor is given");
  }

  static T described(const T& value) noexcept {
    if constexpr (bytes > 1)
      if (__sheaf_is_device())
        return static_cast<T>(__builtin_assume_aligned(
            const_cast<const std::remove_cv_t<std::remove_pointer_t<T>>*>(value), bytes));
    return value;
  }
};

// A wrapper takes part in expressions as its type `sheaf_wrapped`.
namespace operators {

struct wrapper {};

template <class T> inline constexpr bool is_wrapper = std::is_base_of_v<wrapper, std::decay_t<T>>;
template <class... Ts> inline constexpr bool has_wrapper = (is_wrapper<Ts> || ...);
template <class... Ts> using if_wrapped = std::enable_if_t<has_wrapper<Ts...>, int>;

template <class T> decltype(auto) unwrapped(T&& value) {
  if constexpr (is_wrapper<T>)
    return value.operator typename std::decay_t<T>::sheaf_wrapped();
  else
    return std::forward<T>(value);
}

#define SHEAF_WRAPPED_BINARY(op)                                                                             \
  template <class L, class R, if_wrapped<L, R> = 0>                                                          \
  auto operator op(L&& lhs, R&& rhs)                                                                         \
      ->decltype(operators::unwrapped(static_cast<L&&>(lhs))                                                 \
                     op operators::unwrapped(static_cast<R&&>(rhs))) {                                       \
    return operators::unwrapped(static_cast<L&&>(lhs)) op operators::unwrapped(static_cast<R&&>(rhs));       \
  }
#define SHEAF_WRAPPED_UNARY(op)                                                                              \
  template <class T, if_wrapped<T> = 0>                                                                      \
  auto operator op(const T& value)->decltype(op operators::unwrapped(value)) {                               \
    return op operators::unwrapped(value);                                                                   \
  }
// clang-format off
SHEAF_WRAPPED_BINARY(+) SHEAF_WRAPPED_BINARY(-) SHEAF_WRAPPED_BINARY(*) SHEAF_WRAPPED_BINARY(/)
SHEAF_WRAPPED_BINARY(%) SHEAF_WRAPPED_BINARY(&) SHEAF_WRAPPED_BINARY(|) SHEAF_WRAPPED_BINARY(^)
SHEAF_WRAPPED_BINARY(<<) SHEAF_WRAPPED_BINARY(>>) SHEAF_WRAPPED_BINARY(<) SHEAF_WRAPPED_BINARY(>)
SHEAF_WRAPPED_BINARY(<=) SHEAF_WRAPPED_BINARY(>=) SHEAF_WRAPPED_BINARY(==) SHEAF_WRAPPED_BINARY(!=)
SHEAF_WRAPPED_BINARY(&&) SHEAF_WRAPPED_BINARY(||)
SHEAF_WRAPPED_UNARY(+) SHEAF_WRAPPED_UNARY(-) SHEAF_WRAPPED_UNARY(!) SHEAF_WRAPPED_UNARY(~)
#undef SHEAF_WRAPPED_BINARY
#undef SHEAF_WRAPPED_UNARY
// clang-format on

} // namespace operators
} // namespace sycl::detail::annotations

namespace sycl::ext::oneapi::experimental {

template <class Key, class T, class Properties>
struct is_property_key_of<Key, annotated_ptr<T, Properties>>
    : sycl::detail::annotations::describes_pointer<Key> {};
template <class Key, class T, class Properties>
struct is_property_key_of<Key, annotated_arg<T, Properties>>
    : sycl::detail::annotations::describes_pointer<Key> {};

} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/epilogue.hpp>
