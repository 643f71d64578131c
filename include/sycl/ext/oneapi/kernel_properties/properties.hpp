// sycl_ext_oneapi_kernel_properties: the kernel attributes as properties.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/aspect.hpp>
#include <sycl/detail/kernel_properties.hpp>

#include <array>
#include <cstdint>

namespace sycl::detail {

template <std::size_t... Sizes> struct size_list {
  constexpr std::size_t operator[](int dimension) const {
    constexpr std::size_t sizes[] = {Sizes...};
    return sizes[dimension];
  }
};

// A key whose values list the sides of a work-group.
template <class Key, property_rank Rank, function_property Effect> struct sizes_key {
  static constexpr auto sheaf_rank = Rank;
  static constexpr auto sheaf_effect = Effect;
  template <std::size_t... Sizes> using sheaf_members = size_list<Sizes...>;
  template <std::size_t... Sizes>
  using value_t =
      ext::oneapi::experimental::property_value<Key, std::integral_constant<std::size_t, Sizes>...>;
};

} // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

template <class Value>
struct has_compile_time_kernel_effect
    : std::bool_constant<sycl::detail::changes_compilation<std::remove_cv_t<Value>>> {};
template <class Value>
inline constexpr bool has_compile_time_kernel_effect_v = has_compile_time_kernel_effect<Value>::value;

struct work_group_size_key
    : sycl::detail::sizes_key<work_group_size_key, sycl::detail::property_rank::work_group_size,
                              sycl::detail::function_property::reqd_work_group_size> {};
struct work_group_size_hint_key
    : sycl::detail::sizes_key<work_group_size_hint_key, sycl::detail::property_rank::work_group_size_hint,
                              sycl::detail::function_property::work_group_size_hint> {};
struct max_work_group_size_key
    : sycl::detail::sizes_key<max_work_group_size_key, sycl::detail::property_rank::max_work_group_size,
                              sycl::detail::function_property::max_work_group_size> {};

struct max_linear_work_group_size_key {
  static constexpr auto sheaf_rank = sycl::detail::property_rank::max_linear_work_group_size;
  static constexpr auto sheaf_effect = sycl::detail::function_property::max_linear_work_group_size;
  template <std::size_t Size>
  using value_t = property_value<max_linear_work_group_size_key, std::integral_constant<std::size_t, Size>>;
};

struct sub_group_size_key {
  static constexpr auto sheaf_rank = sycl::detail::property_rank::sub_group_size;
  static constexpr auto sheaf_effect = sycl::detail::function_property::reqd_sub_group_size;
  template <std::uint32_t Size>
  using value_t = property_value<sub_group_size_key, std::integral_constant<std::uint32_t, Size>>;
};

struct device_has_key {
  static constexpr auto sheaf_rank = sycl::detail::property_rank::device_has;
  static constexpr auto sheaf_effect = sycl::detail::function_property::device_has;
  template <aspect... Aspects>
  using value_t = property_value<device_has_key, std::integral_constant<aspect, Aspects>...>;
};

template <aspect... Aspects>
struct property_value<device_has_key, std::integral_constant<aspect, Aspects>...> {
  using key_t = device_has_key;
  static constexpr std::array<aspect, sizeof...(Aspects)> value{Aspects...};
};
template <aspect Aspect> struct property_value<device_has_key, std::integral_constant<aspect, Aspect>> {
  using key_t = device_has_key;
  static constexpr std::array<aspect, 1> value{Aspect};
};

template <std::size_t First, std::size_t... Rest>
inline constexpr work_group_size_key::value_t<First, Rest...> work_group_size;
template <std::size_t First, std::size_t... Rest>
inline constexpr work_group_size_hint_key::value_t<First, Rest...> work_group_size_hint;
template <std::size_t First, std::size_t... Rest>
inline constexpr max_work_group_size_key::value_t<First, Rest...> max_work_group_size;
template <std::size_t Size>
inline constexpr max_linear_work_group_size_key::value_t<Size> max_linear_work_group_size;
template <std::uint32_t Size> inline constexpr sub_group_size_key::value_t<Size> sub_group_size;
template <aspect... Aspects> inline constexpr device_has_key::value_t<Aspects...> device_has;

} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/epilogue.hpp>
