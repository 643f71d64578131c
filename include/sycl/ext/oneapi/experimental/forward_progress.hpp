// sycl_ext_oneapi_forward_progress: what a kernel may count on when some of its items wait for others.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/device.hpp>
#include <sycl/exception.hpp>
#include <sycl/handler.hpp>

namespace sycl::ext::oneapi::experimental {

enum class forward_progress_guarantee { concurrent, parallel, weakly_parallel };
enum class execution_scope { work_item, sub_group, work_group, root_group };

} // namespace sycl::ext::oneapi::experimental

namespace sycl::detail {

using ext::oneapi::experimental::execution_scope;
using ext::oneapi::experimental::forward_progress_guarantee;

// A GPU runs all sub-groups of a work-group at once, and the CPU runs them in turn. A launch can ask that all
// its work-groups run at once.
template <execution_scope Threads, execution_scope Within>
struct progress_capabilities : descriptor<device, std::vector<forward_progress_guarantee>> {
  static_assert(Within > Threads, "the scope of coordination must be wider than the threads that it holds");

  static bool sheaf_is_concurrent(const device& on) {
    return Threads == execution_scope::work_group || (Threads == execution_scope::sub_group && on.is_gpu());
  }
  template <class Guarantee = forward_progress_guarantee>
  static std::vector<Guarantee> sheaf_answer(const device& on) {
    if (!sheaf_is_concurrent(on)) return {Guarantee::weakly_parallel};
    return {Guarantee::weakly_parallel, Guarantee::parallel, Guarantee::concurrent};
  }
};

template <class Key, property_rank Rank, execution_scope Threads> struct progress_key {
  static constexpr auto sheaf_rank = Rank;
  template <forward_progress_guarantee Guarantee, execution_scope Within>
  using value_t =
      ext::oneapi::experimental::property_value<Key,
                                                std::integral_constant<forward_progress_guarantee, Guarantee>,
                                                std::integral_constant<execution_scope, Within>>;
  template <forward_progress_guarantee Guarantee, execution_scope Within> struct sheaf_members {
    static constexpr forward_progress_guarantee guarantee = Guarantee;
    static constexpr execution_scope coordinationScope = Within; // NOLINT(readability-identifier-naming)
  };

  template <class Value> static void sheaf_apply(handler& commands, Value) {
    if (Value::guarantee != forward_progress_guarantee::weakly_parallel &&
        !progress_capabilities<Threads, Value::coordinationScope>::sheaf_is_concurrent(
            handler_access::get_device(commands)))
      throw exception(
          errc::feature_not_supported,
          Threads == execution_scope::work_item
              ? "work_item_progress asks for more than weakly_parallel, which is all that work-items have"
              : "sub_group_progress asks for more than weakly_parallel, which is all that the CPU's "
                "sub-groups have");
    if (Value::guarantee == forward_progress_guarantee::concurrent &&
        Value::coordinationScope == execution_scope::root_group)
      handler_access::use_root_sync(commands);
  }
};

} // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

struct work_group_progress_key
    : sycl::detail::progress_key<work_group_progress_key, sycl::detail::property_rank::work_group_progress,
                                 execution_scope::work_group> {};
struct sub_group_progress_key
    : sycl::detail::progress_key<sub_group_progress_key, sycl::detail::property_rank::sub_group_progress,
                                 execution_scope::sub_group> {};
struct work_item_progress_key
    : sycl::detail::progress_key<work_item_progress_key, sycl::detail::property_rank::work_item_progress,
                                 execution_scope::work_item> {};

template <forward_progress_guarantee Guarantee, execution_scope Within>
inline constexpr work_group_progress_key::value_t<Guarantee, Within> work_group_progress;
template <forward_progress_guarantee Guarantee, execution_scope Within>
inline constexpr sub_group_progress_key::value_t<Guarantee, Within> sub_group_progress;
template <forward_progress_guarantee Guarantee, execution_scope Within>
inline constexpr work_item_progress_key::value_t<Guarantee, Within> work_item_progress;

namespace info::device {
template <execution_scope Within>
struct work_group_progress_capabilities
    : sycl::detail::progress_capabilities<execution_scope::work_group, Within> {};
template <execution_scope Within>
struct sub_group_progress_capabilities
    : sycl::detail::progress_capabilities<execution_scope::sub_group, Within> {};
template <execution_scope Within>
struct work_item_progress_capabilities
    : sycl::detail::progress_capabilities<execution_scope::work_item, Within> {};
} // namespace info::device

} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/epilogue.hpp>
