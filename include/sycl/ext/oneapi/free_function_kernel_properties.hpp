// What a file needs to define the kernels of sycl_ext_oneapi_free_function_kernels.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/free_kernel.hpp>

namespace sycl::ext::oneapi::experimental {

struct nd_range_kernel_key {
  static constexpr auto sheaf_rank = sycl::detail::property_rank::nd_range_kernel;
  static constexpr auto sheaf_effect = sycl::detail::function_property::free_kernel;
  template <int Dimensions>
  using value_t = property_value<nd_range_kernel_key, std::integral_constant<int, Dimensions>>;
  template <int Dimensions> struct sheaf_members {
    static_assert(Dimensions >= 1 && Dimensions <= 3, "an nd_range has one to three dimensions");
    static constexpr int dimensions = Dimensions;
  };
};

struct single_task_kernel_key {
  static constexpr auto sheaf_rank = sycl::detail::property_rank::single_task_kernel;
  static constexpr auto sheaf_effect = sycl::detail::function_property::free_kernel;
  using value_t = property_value<single_task_kernel_key>;
};

template <int Dimensions> inline constexpr nd_range_kernel_key::value_t<Dimensions> nd_range_kernel;
inline constexpr single_task_kernel_key::value_t single_task_kernel;

template <auto* Function, int Dimensions>
struct is_nd_range_kernel
    : std::bool_constant<(Dimensions > 0) && sycl::detail::is_free_kernel_of<Function, Dimensions>> {};
template <auto* Function>
struct is_single_task_kernel : std::bool_constant<sycl::detail::is_free_kernel_of<Function, 0>> {};
template <auto* Function>
struct is_kernel : std::bool_constant<sycl::detail::free_kernel_dimensions<Function> != -1> {};

template <auto* Function, int Dimensions>
inline constexpr bool is_nd_range_kernel_v = is_nd_range_kernel<Function, Dimensions>::value;
template <auto* Function>
inline constexpr bool is_single_task_kernel_v = is_single_task_kernel<Function>::value;
template <auto* Function> inline constexpr bool is_kernel_v = is_kernel<Function>::value;

} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/epilogue.hpp>
