// Runs a kernel through SYCL. The items here have the same members as those of on_host.hpp.
#pragma once

#include "fuzz/device_maths.hpp"
#include "fuzz/on_host.hpp"

#include <sycl/sycl.hpp>

namespace fuzz {

template <operation How, class T>
using functor =
    std::tuple_element_t<How,
                         std::tuple<sycl::plus<T>, sycl::minimum<T>, sycl::maximum<T>, sycl::bit_xor<T>>>;

template <int Dimensions> sycl::range<Dimensions> to_range(const extent& size) {
  if constexpr (Dimensions == 1)
    return {size[0]};
  else if constexpr (Dimensions == 2)
    return {size[1], size[0]};
  else
    return {size[2], size[1], size[0]};
}

template <int Dimensions> position position_of(sycl::id<Dimensions> id) {
  position at{};
  at.x = u32(id[Dimensions - 1]);
  if constexpr (Dimensions > 1) at.y = u32(id[Dimensions - 2]);
  if constexpr (Dimensions > 2) at.z = u32(id[0]);
  return at;
}

struct device_item {
  template <operation How, class T> void update(T& cell, T value) const {
    const sycl::atomic_ref<T, sycl::memory_order::relaxed, sycl::memory_scope::device> atomic(cell);
    if constexpr (How == sum) atomic.fetch_add(value);
    if constexpr (How == least) atomic.fetch_min(value);
    if constexpr (How == most) atomic.fetch_max(value);
    if constexpr (How == parity) atomic.fetch_xor(value);
  }
  template <maths Function> [[nodiscard]] u32 evaluate(u32 value) const {
    return on_device(Function, value % maths_arguments);
  }

  using mutex = sycl::atomic_ref<u32, sycl::memory_order::acq_rel, sycl::memory_scope::work_group>;
  void lock(u32& cell) const {
    while (mutex(cell).exchange(1) != 0) {
    }
  }
  void unlock(u32& cell) const { mutex(cell).store(0); }
};

template <int Dimensions> struct device_nd_item : device_item {
  sycl::nd_item<Dimensions> item;

  [[nodiscard]] position where() const {
    position at = position_of(item.get_global_id());
    at.group = u32(item.get_group_linear_id());
    at.size = u32(item.get_group().get_local_linear_range());
    at.rank = u32(item.get_local_linear_id());
    at.first = lanes().get_group_linear_id() * u32(lanes().get_max_local_range()[0]);
    at.width = lanes().get_local_linear_range();
    at.lane = lanes().get_local_linear_id();
    return at;
  }

  [[nodiscard]] u32 position_digest() const { return digest_of(where()); }

  template <scope Among> void barrier() const { sycl::group_barrier(team<Among>()); }
  void copy(u32* to, const u32* from, u32 count, u32 stride, auto meanwhile) const {
    sycl::device_event done = item.async_work_group_copy(
        sycl::decorated_local_ptr<u32>(to), sycl::decorated_global_ptr<const u32>(from), count, stride);
    meanwhile();
    done.wait();
  }
  template <scope Among> u32 broadcast(u32 value, u32 source) const {
    return sycl::group_broadcast(team<Among>(), value, source % team<Among>().get_local_linear_range());
  }
  template <scope Among> u32 vote(bool value) const {
    const bool any = sycl::any_of_group(team<Among>(), value);
    return (any ? 1 : 0) + (sycl::all_of_group(team<Among>(), value) ? 2 : 0);
  }
  template <scope Among, class T, operation How> u32 reduce(u32 value) const {
    return get(sycl::reduce_over_group(team<Among>(), term<T>(value), functor<How, T>()));
  }
  template <scope Among, class T, operation How> u32 inclusive_scan(u32 value) const {
    return get(sycl::inclusive_scan_over_group(team<Among>(), term<T>(value), functor<How, T>()));
  }
  template <scope Among, class T, operation How> u32 exclusive_scan(u32 value) const {
    return get(sycl::exclusive_scan_over_group(team<Among>(), term<T>(value), term<T>(3), functor<How, T>()));
  }

  template <class T> u32 select(u32 value, u32 source) const {
    return get(sycl::select_from_group(lanes(), make<T>(value), source % lanes().get_local_linear_range()));
  }
  template <class T> u32 shift_left(u32 value, u32 step) const {
    return if_from_lane(sycl::shift_group_left(lanes(), make<T>(value), step), lane() + step);
  }
  template <class T> u32 shift_right(u32 value, u32 step) const {
    return if_from_lane(sycl::shift_group_right(lanes(), make<T>(value), step), lane() - step);
  }
  template <class T> u32 butterfly(u32 value, u32 mask) const {
    return if_from_lane(sycl::permute_group_by_xor(lanes(), make<T>(value), mask), lane() ^ mask);
  }

  // The ayes scan their values, and the noes reduce theirs.
  template <class T, operation How> u32 split(bool aye, u32 value) const {
    namespace parts = sycl::ext::oneapi::experimental;
    const auto part = parts::binary_partition(lanes(), aye);
    return get(aye ? sycl::inclusive_scan_over_group(part, term<T>(value), functor<How, T>())
                   : sycl::reduce_over_group(parts::entangle(lanes()), term<T>(value), functor<How, T>()));
  }
  [[nodiscard]] u32 tangle_size() const {
    return sycl::ext::oneapi::experimental::entangle(lanes()).get_local_linear_range();
  }

private:
  [[nodiscard]] sycl::sub_group lanes() const { return item.get_sub_group(); }
  [[nodiscard]] u32 lane() const { return lanes().get_local_linear_id(); }
  template <scope Among> auto team() const {
    if constexpr (Among == group)
      return item.get_group();
    else
      return lanes();
  }
  // What comes from a lane that does not exist is unspecified.
  template <class T> u32 if_from_lane(const T& value, u32 source) const {
    return source < lanes().get_local_linear_range() ? get(value) : 0;
  }
};

template <int Dimensions> struct device_work_group : device_item {
  const sycl::group<Dimensions>& team;
  sycl::private_memory<u32, Dimensions>& kept;

  [[nodiscard]] position where(position at = {}) const {
    at.group = u32(team.get_group_linear_id());
    at.size = u32(team.get_local_linear_range());
    return at;
  }

  template <class Function> void for_each_item(Function function) const {
    team.parallel_for_work_item([&](sycl::h_item<Dimensions> item) {
      position at = where(position_of(item.get_global_id()));
      at.rank = u32(item.get_local().get_linear_id());
      function(item.get_global().get_linear_id(), at, kept(item));
    });
  }
};

template <class Kernel> void launch_padded(sycl::handler& handler, const arguments& given) {
  constexpr int dimensions = Kernel::form.dimensions;
  const sycl::range size = to_range<dimensions>(given.size);
  const sycl::range group = to_range<dimensions>({std::size_t{8} * given.divisor, 1 + given.small, 2});
  handler.parallel_for(sycl::nd_range<dimensions>{(size + group - 1) / group * group, group},
                       [=](sycl::nd_item<dimensions> item) {
                         const position at = position_of(item.get_global_id());
                         if (at.x < given.size[0] && at.y < given.size[1] && at.z < given.size[2])
                           run_body<Kernel>(device_item{},
                                            (at.z * given.size[1] + at.y) * given.size[0] + at.x, at, given);
                       });
}

template <class Kernel> void launch_nd_range(sycl::handler& handler, const arguments& given) {
  static constexpr const shape& form = Kernel::form;
  constexpr int dimensions = form.dimensions;
  const sycl::nd_range space{to_range<dimensions>(given.size), to_range<dimensions>(form.group_size)};
  const std::size_t size = form.has_constant_tiles ? form.items_in_group() : space.get_local_range().size();
  const sycl::local_accessor<typename Kernel::shared> tile(size, handler);
  const sycl::local_accessor<u32> words(2 * size, handler);
  const sycl::local_accessor<u32> cells(local_cells, handler);
#define FUZZ_ITEM_BODY                                                                                       \
  const device_nd_item<dimensions> self{{}, item};                                                           \
  run_body<Kernel>(self, item.get_global_linear_id(), self.where(), given, {&tile[0], &words[0], &cells[0]})
  if constexpr (form.requires_group_size)
    handler.parallel_for(
        space, [=](sycl::nd_item<dimensions> item)
                   [[sycl::reqd_work_group_size(form.group_size[2], form.group_size[1], form.group_size[0]),
                     sycl::reqd_sub_group_size(form.sub_group_size)]] { FUZZ_ITEM_BODY; });
  else if constexpr (form.sub_group_size != 32)
    handler.parallel_for(space, [=](sycl::nd_item<dimensions> item)
                                    [[sycl::reqd_sub_group_size(form.sub_group_size)]] { FUZZ_ITEM_BODY; });
  else
    handler.parallel_for(space, [=](sycl::nd_item<dimensions> item) { FUZZ_ITEM_BODY; });
#undef FUZZ_ITEM_BODY
}

template <class Kernel> void launch_kernel(sycl::handler& handler, const arguments& given) {
  constexpr int dimensions = Kernel::form.dimensions;
  if constexpr (Kernel::form.is_padded())
    launch_padded<Kernel>(handler, given);
  else if constexpr (Kernel::form.kind == launch::range)
    handler.parallel_for(to_range<dimensions>(given.size), [=](sycl::item<dimensions> item) {
      run_body<Kernel>(device_item{}, item.get_linear_id(), position_of(item.get_id()), given);
    });
  else if constexpr (Kernel::form.kind == launch::nd_range)
    launch_nd_range<Kernel>(handler, given);
  else
    handler.parallel_for_work_group(
        to_range<dimensions>(Kernel::form.group_count), to_range<dimensions>(Kernel::form.group_size),
        [=](sycl::group<dimensions> team) {
          typename Kernel::shared tile[Kernel::form.items_in_group()];
          sycl::private_memory<u32, dimensions> kept(team);
          const device_work_group<dimensions> self{{}, team, kept};
          run_body<Kernel>(self, 0, self.where(), given, {tile, nullptr, nullptr});
        });
}

template <class Kernel> constexpr kernel_case case_of(int number) {
  return {number,
          Kernel::form,
          {sizeof(typename Kernel::first), sizeof(typename Kernel::second)},
          launch_kernel<Kernel>,
          run_on_host<Kernel>};
}

} // namespace fuzz
