// sycl_ext_oneapi_virtual_functions. Any kernel may call any of the marked functions, so the sets only name
// them.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/kernel_properties.hpp>

namespace sycl::ext::oneapi::experimental {

struct indirectly_callable_key {
  static constexpr auto sheaf_rank = sycl::detail::property_rank::indirectly_callable;
  static constexpr auto sheaf_effect = sycl::detail::function_property::indirectly_callable;
  template <class Set> using value_t = property_value<indirectly_callable_key, Set>;
};

struct calls_indirectly_key {
  static constexpr auto sheaf_rank = sycl::detail::property_rank::calls_indirectly;
  template <class First, class... Rest> using value_t = property_value<calls_indirectly_key, First, Rest...>;
};

inline constexpr indirectly_callable_key::value_t<void> indirectly_callable;
template <class Set> inline constexpr indirectly_callable_key::value_t<Set> indirectly_callable_in;
inline constexpr calls_indirectly_key::value_t<void> assume_indirect_calls;
template <class First, class... Rest>
inline constexpr calls_indirectly_key::value_t<First, Rest...> assume_indirect_calls_to;

} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/epilogue.hpp>
