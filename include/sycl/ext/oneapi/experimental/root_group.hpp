// sycl_ext_oneapi_root_group: all the items of an nd_range kernel.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/ext/oneapi/experimental/forward_progress.hpp>
#include <sycl/nd_item.hpp>

namespace sycl::ext::oneapi::experimental {

struct use_root_sync_key {
  static constexpr auto sheaf_rank = sycl::detail::property_rank::use_root_sync;
  static constexpr auto sheaf_effect = sycl::detail::function_property::root_sync;
  using value_t = property_value<use_root_sync_key>;

  template <class Value> static void sheaf_apply(handler& commands, Value) {
    sycl::detail::handler_access::use_root_sync(commands);
  }
};
inline constexpr use_root_sync_key::value_t use_root_sync;

template <int Dimensions> class root_group {
  template <execution_scope Scope>
  static constexpr int dimensions_of = Scope == execution_scope::sub_group ? 1 : Dimensions;

public:
  using id_type = id<Dimensions>;
  using range_type = range<Dimensions>;
  using linear_id_type = std::size_t;
  static constexpr int dimensions = Dimensions;
  static constexpr memory_scope fence_scope = memory_scope::device;

  id_type get_group_id() const { return {}; }
  id_type get_local_id() const { return item_.get_global_id(); }
  range_type get_group_range() const {
    return sycl::detail::from_axes<range_type>([](unsigned) { return std::size_t{1}; });
  }
  range_type get_local_range() const { return item_.get_global_range(); }
  range_type get_max_local_range() const { return get_local_range(); }
  std::size_t get_group_linear_id() const { return 0; }
  std::size_t get_local_linear_id() const { return item_.get_global_linear_id(); }
  std::size_t get_group_linear_range() const { return 1; }
  std::size_t get_local_linear_range() const { return get_local_range().size(); }
  bool leader() const { return get_local_linear_id() == 0; }

  template <execution_scope Scope> id<dimensions_of<Scope>> get_id() const {
    static_assert(Scope != execution_scope::root_group, "the scope must be narrower than the root group");
    if constexpr (Scope == execution_scope::work_item)
      return get_local_id();
    else if constexpr (Scope == execution_scope::work_group)
      return item_.get_group().get_group_id();
    else
      return item_.get_group_linear_id() * item_.get_sub_group().get_group_linear_range() +
             item_.get_sub_group().get_group_linear_id();
  }
  template <execution_scope Scope> range<dimensions_of<Scope>> get_range() const {
    static_assert(Scope != execution_scope::root_group, "the scope must be narrower than the root group");
    if constexpr (Scope == execution_scope::work_item)
      return get_local_range();
    else if constexpr (Scope == execution_scope::work_group)
      return item_.get_group_range();
    else
      return item_.get_group_range().size() * item_.get_sub_group().get_group_linear_range();
  }
  template <execution_scope Scope> std::size_t get_linear_id() const {
    return Scope == execution_scope::work_item
               ? get_local_linear_id()
               : sycl::detail::linear_index(get_id<Scope>(), get_range<Scope>());
  }
  template <execution_scope Scope> std::size_t get_linear_range() const { return get_range<Scope>().size(); }

private:
  friend class nd_item<Dimensions>;
  explicit root_group(const nd_item<Dimensions>& item) : item_(item) {}

  nd_item<Dimensions> item_;
};

} // namespace sycl::ext::oneapi::experimental

namespace sycl::ext::oneapi {

namespace this_work_item {
template <int Dimensions> experimental::root_group<Dimensions> get_root_group() {
  return sycl::detail::make_nd_item<Dimensions>().ext_oneapi_get_root_group();
}
} // namespace this_work_item

namespace experimental {
// A second namespace of that name would be ambiguous to code that uses both the outer ones.
namespace this_work_item = oneapi::this_work_item;
namespace this_kernel {
using this_work_item::get_root_group;
}
} // namespace experimental

} // namespace sycl::ext::oneapi

namespace sycl {

template <int Dimensions>
void group_barrier(ext::oneapi::experimental::root_group<Dimensions>,
                   memory_scope fence_scope = memory_scope::device) {
  if (fence_scope > memory_scope::device) atomic_fence(memory_order::release, fence_scope);
  __sheaf_group_barrier();
  if (detail::rank_in_group() == 0) __sheaf_root_barrier();
  __sheaf_group_barrier();
  if (fence_scope > memory_scope::device) atomic_fence(memory_order::acquire, fence_scope);
}

} // namespace sycl

#include <sycl/detail/epilogue.hpp>
