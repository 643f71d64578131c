// Copies that a whole work-group makes together.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/atomic_fence.hpp>
#include <sycl/detail/async_copy.hpp>
#include <sycl/detail/index_array.hpp>
#include <sycl/detail/lanes.hpp>
#include <sycl/multi_ptr.hpp>

namespace sycl {

// Each item has made or started its share of the copy by the time it gets the event.
class device_event {
public:
  void wait() noexcept {
    if (!is_shared_) return;
    __sheaf_await_copies();
    __sheaf_group_barrier();
  }

private:
  friend struct detail::item_factory;
  explicit device_event(bool is_shared) noexcept : is_shared_(is_shared) {}

  bool is_shared_;
};

namespace detail {

// The members that group and nd_item have in common. `Group::is_cooperative()` is false where one
// thread stands for the whole group.
template <class Group> class group_copies {
public:
  // The stride applies to the side that is in global memory.
  template <class To, addrspace ToSpace, class From, addrspace FromSpace, access::decorated ToDecorated,
            access::decorated FromDecorated,
            std::enable_if_t<std::is_same_v<To, std::remove_const_t<From>> &&
                                 (ToSpace == addrspace::local_space) != (FromSpace == addrspace::local_space),
                             int> = 0>
  device_event async_work_group_copy(multi_ptr<To, ToSpace, ToDecorated> to,
                                     multi_ptr<From, FromSpace, FromDecorated> from, std::size_t count,
                                     std::size_t stride = 1) const noexcept {
    const bool is_shared = static_cast<const Group&>(*this).is_cooperative();
    if constexpr (ToSpace == addrspace::local_space && std::is_trivially_copyable_v<To> &&
                  !std::is_volatile_v<To>)
      if (is_shared && __sheaf_has(device_feature::async_copies) &&
          detail::start_group_copy<To>(to.get(), from.get(), count, stride))
        return item_factory::make<device_event>(true);
    const std::size_t to_stride = ToSpace == addrspace::local_space ? 1 : stride;
    const std::size_t from_stride = ToSpace == addrspace::local_space ? stride : 1;
    for (std::size_t i = is_shared ? rank_in_group() : 0; i < count; i += is_shared ? items_in_group() : 1)
      to.get()[i * to_stride] = from.get()[i * from_stride];
    return item_factory::make<device_event>(is_shared);
  }

  template <class... Events> void wait_for(Events... events) const noexcept { (events.wait(), ...); }

  template <access_mode = access_mode::read_write>
  void mem_fence(access::fence_space = access::fence_space::global_and_local) const noexcept {
    atomic_fence(memory_order::acq_rel, memory_scope::work_group);
  }
};

} // namespace detail
} // namespace sycl

#include <sycl/detail/epilogue.hpp>
