#pragma once
#include <sycl/detail/prologue.hpp>

#include <array>
#include <cstddef>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

namespace sycl {

template <typename T> struct is_device_copyable;

namespace detail {

// Qualifiers and extents are peeled here, so that they never compete with a user's specialization.
template <typename T, typename Bare = std::remove_cv_t<std::remove_all_extents_t<T>>>
using copyable_by_default =
    std::conditional_t<std::is_same_v<T, Bare>, std::is_trivially_copyable<T>, is_device_copyable<Bare>>;

template <typename... Ts>
using all_device_copyable = std::bool_constant<(is_device_copyable<Ts>::value && ...)>;

} // namespace detail

template <typename T>
struct is_device_copyable : std::bool_constant<detail::copyable_by_default<T>::value> {};

template <typename T, std::size_t N>
struct is_device_copyable<std::array<T, N>> : std::bool_constant<N == 0 || is_device_copyable<T>::value> {};
template <typename T> struct is_device_copyable<std::optional<T>> : detail::all_device_copyable<T> {};
template <typename T, typename U>
struct is_device_copyable<std::pair<T, U>> : detail::all_device_copyable<T, U> {};
template <typename... Ts>
struct is_device_copyable<std::tuple<Ts...>> : detail::all_device_copyable<Ts...> {};
template <typename... Ts>
struct is_device_copyable<std::variant<Ts...>> : detail::all_device_copyable<Ts...> {};

template <typename T> inline constexpr bool is_device_copyable_v = is_device_copyable<T>::value;

} // namespace sycl

#include <sycl/detail/epilogue.hpp>
