// The launch of parallel_for_work_group.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/h_item.hpp>
#include <sycl/handler.hpp>

namespace sycl::detail {

// How the kernel's work-groups are spread over a line of the device's groups: one to each active thread,
// unless they are real.
struct hierarchical_plan {
  launch_shape shape;
  std::size_t group_size[sheaf::abi::axes]; // as the kernel sees it
  std::uint32_t active_threads;             // in each of the device's groups
};

// `groups.global` counts work-groups; `groups.local` is their size, if one was asked for.
SHEAF_API hierarchical_plan plan_hierarchical(handler& commands, sheaf::abi::kernel_slot* slot,
                                              const launch_shape& groups);

// The compiler knows this class by its name.
template <class Functor, int Dimensions> struct hierarchical_body {
  void operator()() const {
    const bool is_real = has_real_groups();
    const std::size_t linear =
        is_real ? __sheaf_group_id(0) : __sheaf_group_id(0) * active_threads + rank_in_group();
    if (is_real || (rank_in_group() < active_threads && linear < count.size()))
      detail::call_kernel(functor, item_factory::make<group<Dimensions>>(
                                       index_at(linear, count), count,
                                       is_real ? make_group<Dimensions>().get_local_range() : size, false));
  }

  Functor functor;
  range<Dimensions> count;
  range<Dimensions> size;
  std::uint32_t active_threads;
};

template <class Name, int Dimensions, class Functor>
void launch_work_groups(handler& commands, const range<Dimensions>& count, const launch_shape& groups,
                        const Functor& functor) {
  using body = hierarchical_body<Functor, Dimensions>;
  sheaf::abi::kernel_slot* const slot = slot_of_entry<kernel_name_t<Name, Functor>, Functor, body,
                                                      sheaf::abi::kernel_kind::nd_range, Dimensions>();
  const hierarchical_plan plan = plan_hierarchical(commands, slot, groups);
  const auto size = from_axes<range<Dimensions>>([&](unsigned axis) { return plan.group_size[axis]; });
  handler_access::launch<body>(commands, slot, plan.shape, functor, count, size, plan.active_threads);
}

template <class Name, int Dimensions, class Functor>
void launch_hierarchical(handler& commands, range<Dimensions> groups, const Functor& functor) {
  launch_work_groups<Name>(commands, groups, groups, functor);
}

template <class Name, int Dimensions, class Functor>
void launch_hierarchical(handler& commands, range<Dimensions> groups, range<Dimensions> size,
                         const Functor& functor) {
  launch_work_groups<Name>(commands, groups, nd_range<Dimensions>(groups, size), functor);
}

} // namespace sycl::detail

#include <sycl/detail/epilogue.hpp>
