// Element-by-element application, and the operators of vec, swizzles and marray that are built on it.
#pragma once

#include <sycl/detail/builtins.hpp>
#include <sycl/detail/value_traits.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace sycl::detail {

template <std::size_t Bytes>
using signed_of_size = std::conditional_t<
    Bytes == 1, std::int8_t,
    std::conditional_t<Bytes == 2, std::int16_t, std::conditional_t<Bytes == 4, std::int32_t, std::int64_t>>>;
template <typename T> using bits_t = std::make_unsigned_t<signed_of_size<sizeof(T)>>;

template <typename T> using value_t = typename shape<T>::type;
template <typename T, typename Element> using reshaped_t = typename shape<T>::template with<Element>;
// What a comparison of two T gives.
template <typename T> struct mask_of {
  using type = reshaped_t<T, std::conditional_t<is_vec_v<T>, signed_of_size<sizeof(element_t<T>)>, bool>>;
};
template <typename T> using mask_t = typename mask_of<T>::type;

// A scalar stands for every element.
template <typename T>
constexpr decltype(auto) element_at(const T& value, [[maybe_unused]] std::size_t index) {
  if constexpr (has_elements_v<T>)
    return value[static_cast<int>(index)];
  else
    return value;
}

template <typename Step, std::size_t... Indexes>
constexpr void for_each_index(Step step, std::index_sequence<Indexes...>) {
  (step(Indexes), ...);
}
// Short values are unrolled whatever the cost of a step, since a loop would put them on the GPU's stack.
template <std::size_t Count, typename Step> constexpr void for_each_index(Step step) {
  if constexpr (Count <= 16)
    detail::for_each_index(step, std::make_index_sequence<Count>());
  else
    for (std::size_t index = 0; index < Count; ++index) step(index);
}

template <typename Result, typename Function, typename... Args>
constexpr Result map(Function function, const Args&... args) {
  if constexpr (has_elements_v<Result>) {
    Result result{};
    detail::for_each_index<Result::size()>([&](std::size_t index) {
      result[index] = static_cast<element_t<Result>>(function(detail::element_at(args, index)...));
    });
    return result;
  } else {
    return static_cast<Result>(function(args...));
  }
}

// As map, for a predicate on elements of a Value. True is all ones in a vec.
template <typename Value, typename Predicate, typename... Args>
constexpr mask_t<Value> map_test(Predicate predicate, const Args&... args) {
  return detail::map<mask_t<Value>>([&](const auto&... elements) { return predicate(elements...) ? -1 : 0; },
                                    args...);
}

// Halves are worked on two at a time, which is one instruction on a GPU.
using half_pair = _Float16 __attribute__((vector_size(4)));
template <typename Value>
inline constexpr bool is_half_pairs_v = std::is_same_v<element_t<Value>, half> && shape<Value>::size % 2 == 0;

template <typename Value, typename Function, typename... Args>
Value map_half_pairs(Function function, const Args&... args) {
  Value result;
  detail::for_each_index<Value::size() / 2>([&](std::size_t pair) {
    const half_pair both = function(half_pair{__builtin_bit_cast(_Float16, args[2 * pair]),
                                              __builtin_bit_cast(_Float16, args[2 * pair + 1])}...);
    result[2 * pair] = both[0];
    result[2 * pair + 1] = both[1];
  });
  return result;
}

// Fills `elements` from scalars and shorter values.
template <typename T, typename... Parts> constexpr void concatenate(T* elements, const Parts&... parts) {
  const auto append = [&elements](const auto& part) {
    using part_type = std::decay_t<decltype(part)>;
    if constexpr (has_elements_v<part_type> && !std::is_same_v<part_type, T>)
      detail::for_each_index<part_type::size()>(
          [&](std::size_t index) { *elements++ = static_cast<T>(detail::element_at(part, index)); });
    else
      *elements++ = static_cast<T>(part);
  };
  (append(parts), ...);
}

// A conversion function cannot be constrained without becoming a template, so it converts to this instead.
struct not_a_scalar {};
template <typename T, std::size_t N> using scalar_if_single = std::conditional_t<N == 1, T, not_a_scalar>;

// These are found only by argument-dependent lookup, as hidden friends would be, but they are declared
// once instead of once for each vec type.
namespace operators {

template <typename Derived> struct operand {};

template <typename T, int N> vec<T, N> value_of(const vec<T, N>*);
template <typename T, std::size_t N> marray<T, N> value_of(const marray<T, N>*);
template <typename Vec, int... Indexes>
value_t<swizzled_vec<Vec, Indexes...>> value_of(const swizzled_vec<Vec, Indexes...>*);
void value_of(const volatile void*);
template <typename T> using value_of_t = decltype(operators::value_of(static_cast<T*>(nullptr)));

template <typename Value, typename Other>
inline constexpr bool combines_with = std::disjunction_v<std::is_same<Value, value_of_t<Other>>,
                                                         std::is_convertible<const Other&, element_t<Value>>>;
template <typename Other> inline constexpr bool combines_with<void, Other> = false;

// The vec or marray that both operands become. A class, since an alias is expanded anew for each operator.
template <typename L, typename R, typename LeftValue, typename RightValue>
struct common : std::enable_if<combines_with<LeftValue, R> || combines_with<RightValue, L>,
                               std::conditional_t<combines_with<LeftValue, R>, LeftValue, RightValue>> {};
template <typename L, typename R> using common_t = typename common<L, R, value_of_t<L>, value_of_t<R>>::type;

template <typename Value, typename T> constexpr Value as_value(const T& operand) {
  if constexpr (std::is_same_v<Value, value_of_t<T>>)
    return operand;
  else
    return Value(static_cast<element_t<Value>>(operand));
}

// Each of these is Value if its elements have that kind of operator.
template <typename Value> struct operators_of {
  static constexpr bool comparable = !std::is_void_v<Value>;
  static constexpr bool bitwise = comparable && !is_floating_v<element_t<Value>>;
  static constexpr bool arithmetic = comparable && !std::is_same_v<element_t<Value>, std::byte>;
  static constexpr bool integral = bitwise && arithmetic;
  static constexpr bool countable = arithmetic && !std::is_same_v<element_t<Value>, bool>;
};
template <typename Value> using comparable = std::enable_if_t<operators_of<Value>::comparable, Value>;
template <typename Value> using bitwise = std::enable_if_t<operators_of<Value>::bitwise, Value>;
template <typename Value> using arithmetic = std::enable_if_t<operators_of<Value>::arithmetic, Value>;
template <typename Value> using integral = std::enable_if_t<operators_of<Value>::integral, Value>;
template <typename Value> using countable = std::enable_if_t<operators_of<Value>::countable, Value>;

template <typename Value, typename Function>
constexpr Value combine(Function function, const Value& lhs, const Value& rhs) {
  if constexpr (is_half_pairs_v<Value>)
    if (!__builtin_is_constant_evaluated() && __sheaf_is_device())
      return detail::map_half_pairs<Value>(function, lhs, rhs);
  return detail::map<Value>(function, lhs, rhs);
}

// What an operator assigns to: a Value, which may be the base of Target, or a swizzle, even a temporary one.
template <typename Target, typename Value> struct assigned_to {
  using plain = std::remove_reference_t<Target>;
  using reference = std::conditional_t<std::is_convertible_v<plain*, Value*>, Value&, const plain&>;
  static constexpr bool fits =
      std::is_same_v<value_of_t<plain>, Value> && std::is_assignable_v<reference, Value>;
};
template <typename Target, typename Value>
using target_t =
    std::enable_if_t<assigned_to<Target, Value>::fits, typename assigned_to<Target, Value>::reference>;

// The default for R serves a braced list on the right of an assignment.
#define SHEAF_BINARY_OPERATOR(op, kind)                                                                      \
  template <typename L, typename R, typename Value = kind<common_t<L, R>>>                                   \
  constexpr Value operator op(const L& lhs, const R& rhs) {                                                  \
    return operators::combine([](auto a, auto b) { return a op b; }, operators::as_value<Value>(lhs),        \
                              operators::as_value<Value>(rhs));                                              \
  }                                                                                                          \
  template <typename L, typename R = value_of_t<std::remove_reference_t<L>>,                                 \
            typename Value = kind<common_t<std::remove_reference_t<L>, R>>>                                  \
  constexpr target_t<L, Value> operator op## = (L && lhs, const R& rhs) {                                    \
    return static_cast<target_t<L, Value>>(lhs) = lhs op rhs;                                                \
  }
SHEAF_BINARY_OPERATOR(+, arithmetic)
SHEAF_BINARY_OPERATOR(-, arithmetic)
SHEAF_BINARY_OPERATOR(*, arithmetic)
SHEAF_BINARY_OPERATOR(/, arithmetic)
SHEAF_BINARY_OPERATOR(%, integral)
SHEAF_BINARY_OPERATOR(<<, integral)
SHEAF_BINARY_OPERATOR(>>, integral)
SHEAF_BINARY_OPERATOR(&, bitwise)
SHEAF_BINARY_OPERATOR(|, bitwise)
SHEAF_BINARY_OPERATOR(^, bitwise)
#undef SHEAF_BINARY_OPERATOR

#define SHEAF_TEST_OPERATOR(op, kind)                                                                        \
  template <typename L, typename R, typename Value = kind<common_t<L, R>>>                                   \
  constexpr mask_t<Value> operator op(const L& lhs, const R& rhs) {                                          \
    return detail::map_test<Value>([](const auto& a, const auto& b) { return a op b; },                      \
                                   operators::as_value<Value>(lhs), operators::as_value<Value>(rhs));        \
  }
SHEAF_TEST_OPERATOR(==, comparable)
SHEAF_TEST_OPERATOR(!=, comparable)
SHEAF_TEST_OPERATOR(<, comparable)
SHEAF_TEST_OPERATOR(>, comparable)
SHEAF_TEST_OPERATOR(<=, comparable)
SHEAF_TEST_OPERATOR(>=, comparable)
SHEAF_TEST_OPERATOR(&&, arithmetic)
SHEAF_TEST_OPERATOR(||, arithmetic)
#undef SHEAF_TEST_OPERATOR

#define SHEAF_STEP_OPERATOR(op, assignment)                                                                  \
  template <typename T, typename Value = countable<value_of_t<std::remove_reference_t<T>>>>                  \
  constexpr target_t<T, Value> operator op(T&& value) {                                                      \
    return value assignment element_t<Value>(1);                                                             \
  }                                                                                                          \
  template <typename T, typename Value = countable<value_of_t<std::remove_reference_t<T>>>,                  \
            typename = target_t<T, Value>>                                                                   \
  constexpr Value operator op(T&& value, int) {                                                              \
    const Value old = value;                                                                                 \
    op value;                                                                                                \
    return old;                                                                                              \
  }
SHEAF_STEP_OPERATOR(++, +=)
SHEAF_STEP_OPERATOR(--, -=)
#undef SHEAF_STEP_OPERATOR

template <typename T, typename Value = arithmetic<value_of_t<T>>> constexpr Value operator+(const T& value) {
  return value;
}
template <typename T, typename Value = arithmetic<value_of_t<T>>> constexpr Value operator-(const T& value) {
  return detail::map<Value>([](auto element) { return -element; }, Value(value));
}
template <typename T, typename Value = bitwise<value_of_t<T>>> constexpr Value operator~(const T& value) {
  if constexpr (std::is_same_v<element_t<Value>, bool>)
    return Value(true); // ~ promotes first, and neither ~0 nor ~1 is zero
  else
    return detail::map<Value>([](auto element) { return ~element; }, Value(value));
}
template <typename T, typename Value = arithmetic<value_of_t<T>>>
constexpr mask_t<Value> operator!(const T& value) {
  return detail::map_test<Value>([](const auto& element) { return !element; }, Value(value));
}

} // namespace operators
} // namespace sycl::detail
