// sycl_ext_oneapi_free_function_queries
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/nd_item.hpp>

namespace sycl::ext::oneapi {
namespace this_work_item {

template <int Dimensions> nd_item<Dimensions> get_nd_item() {
  return sycl::detail::make_nd_item<Dimensions>();
}
template <int Dimensions> group<Dimensions> get_work_group() {
  return sycl::detail::make_group<Dimensions>();
}
inline sycl::sub_group get_sub_group() { return sycl::detail::make_sub_group(); }

} // namespace this_work_item

// The names of the extension's first version.
namespace experimental {

template <int Dimensions> nd_item<Dimensions> this_nd_item() {
  return this_work_item::get_nd_item<Dimensions>();
}
template <int Dimensions> group<Dimensions> this_group() {
  return this_work_item::get_work_group<Dimensions>();
}
inline sycl::sub_group this_sub_group() { return this_work_item::get_sub_group(); }

} // namespace experimental
} // namespace sycl::ext::oneapi

#include <sycl/detail/epilogue.hpp>
