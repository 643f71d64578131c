// What every information descriptor is made of.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <type_traits>

namespace sycl::detail {

// `Object` is the class whose get_info answers it.
template <typename Object, typename Return> struct descriptor {
  using sheaf_object = Object;
  using return_type = Return;
};

// A descriptor without a key for the library works out its answer in a member `sheaf_answer`.
template <typename Param, typename = void> inline constexpr bool answers_itself = true;
template <typename Param>
inline constexpr bool answers_itself<Param, std::void_t<decltype(Param::sheaf_key)>> = false;

template <typename Param, typename Object>
using info_t =
    std::enable_if_t<std::is_same_v<typename Param::sheaf_object, Object>, typename Param::return_type>;

} // namespace sycl::detail

#include <sycl/detail/epilogue.hpp>
