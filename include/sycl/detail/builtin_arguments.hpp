// Which arguments the built-in functions take. Each alias names the result, or drops the overload.
// The conditions are in classes because an alias is expanded anew in each of the hundreds of declarations.
#pragma once

#include <sycl/detail/elementwise.hpp>
#include <sycl/detail/last_resort.hpp>
#include <sycl/half.hpp>

#include <type_traits>
#include <utility>

namespace sycl::detail {

template <bool Suitable, typename X, typename... Rest>
struct alike : std::enable_if<Suitable && (std::is_same_v<value_t<X>, value_t<Rest>> && ...), value_t<X>> {};
template <bool Suitable, typename X, typename... Rest>
using alike_t = typename alike<Suitable, X, Rest...>::type;

template <typename T> inline constexpr bool is_integer_v = std::is_integral_v<T> && !std::is_same_v<T, bool>;
template <typename T> inline constexpr bool is_real_v = is_floating_v<T> && !std::is_same_v<T, long double>;

// The parameter of the overloads that take whatever converts to a half. A half itself goes to the generic
// overload, which is a last resort; with its own type here, it would beat a library's template.
using like_half = const narrow_float<half, _Float16>&;

#define SHEAF_KIND(name, condition)                                                                          \
  template <typename X, typename... Rest> struct name : alike<condition, X, Rest...> {};                     \
  template <typename X, typename... Rest> using name##_t = typename name<X, Rest...>::type;
SHEAF_KIND(reals, is_real_v<element_t<X>>)
// All but float and double, which have overloads of their own.
SHEAF_KIND(other_reals, is_real_v<element_t<X>> && !std::is_floating_point_v<X>)
SHEAF_KIND(float_elements, (has_elements_v<X> && std::is_same_v<element_t<X>, float>))
SHEAF_KIND(integers, is_integer_v<element_t<X>>)
SHEAF_KIND(integers32, is_integer_v<element_t<X>> && sizeof(element_t<X>) == 4)
SHEAF_KIND(numbers, is_integer_v<element_t<X>> || is_real_v<element_t<X>>)
#undef SHEAF_KIND
template <typename X> using flags_t = alike_t<std::is_integral_v<element_t<X>>, X>;
template <typename X> using verdict_t = std::conditional_t<is_vec_v<flags_t<X>>, int, bool>;

// For overloads in which a scalar stands for every element of another argument.
template <typename Value> using with_elements_t = std::enable_if_t<has_elements_v<Value>, Value>;
// Value, if Other has its shape with elements of type Element.
template <typename Value, typename Other, typename Element>
struct beside : std::enable_if<std::is_same_v<value_t<Other>, reshaped_t<Value, Element>>, Value> {};
template <typename Value, typename Other, typename Element>
using beside_t = typename beside<Value, Other, Element>::type;
// Value, if Pointer is a raw pointer or multi_ptr through which the second result can be written.
template <typename Value, typename Pointer, typename Element>
using writing_t = beside_t<Value, std::remove_reference_t<decltype(*std::declval<Pointer>())>, Element>;

// As map, for a function that returns a second result through its first parameter.
template <typename Value, typename Second, typename Function, typename... Args>
Value map_two_results(Function function, Second& second, const Args&... args) {
  if constexpr (has_elements_v<Value>) {
    Value first{};
    detail::for_each_index<Value::size()>([&](std::size_t index) {
      first[index] = function(second[index], detail::element_at(args, index)...);
    });
    return first;
  } else {
    return function(second, args...);
  }
}

} // namespace sycl::detail
