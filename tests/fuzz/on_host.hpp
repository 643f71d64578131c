// Runs a kernel as plain host code, which uses nothing of SYCL. This is the result to match.
#pragma once

#include "fuzz/kernel.hpp"

#include <algorithm>
#include <functional>

namespace fuzz {

#pragma GCC visibility push(default)
// Calls `item` for each rank of a group, each on a stack of its own. Only meet() passes from one to another.
void run_host_group(const shape& form, const std::function<void(u32)>& item);
// Waits until all of the running item's group or sub-group have come, and returns the values they brought.
std::span<const u32> meet(scope among, u32 value);

position position_in_group(const shape& form, u32 number, u32 rank);
std::size_t linear_index(const position& at, const extent& size);
u32 plain_result(maths function, u32 argument);
#pragma GCC visibility pop

struct host_item {
  position at;

  template <operation How, class T> void update(T& cell, T value) const { cell = combine<How>(cell, value); }
  template <maths Function> [[nodiscard]] u32 evaluate(u32 value) const {
    return plain_result(Function, value % maths_arguments);
  }
  void lock(u32& /*cell*/) const {}
  void unlock(u32& /*cell*/) const {}

  [[nodiscard]] u32 position_digest() const { return digest_of(at); }

  template <scope Among> void barrier() const { meet(Among, 0); }
  void copy(u32* to, const u32* from, u32 count, u32 stride, auto meanwhile) const {
    if (at.rank < count) to[at.rank] = from[at.rank * stride];
    meanwhile();
    meet(group, 0);
  }
  template <scope Among> u32 broadcast(u32 value, u32 source) const {
    const auto all = meet(Among, value);
    return all[source % all.size()];
  }
  template <scope Among> u32 vote(bool value) const {
    const u32 ayes = fold<u32, sum>(0, meet(Among, value ? 1 : 0));
    return (ayes > 0 ? 1 : 0) + (ayes == (Among == group ? at.size : at.width) ? 2 : 0);
  }
  template <scope Among, class T, operation How> u32 reduce(u32 value) const {
    const auto all = meet(Among, value);
    return fold<T, How>(all[0], all.subspan(1));
  }
  template <scope Among, class T, operation How> u32 inclusive_scan(u32 value) const {
    const auto all = meet(Among, value);
    return fold<T, How>(all[0], all.subspan(1, Among == group ? at.rank : at.lane));
  }
  template <scope Among, class T, operation How> u32 exclusive_scan(u32 value) const {
    return fold<T, How>(3, meet(Among, value).first(Among == group ? at.rank : at.lane));
  }

  template <class T> u32 select(u32 value, u32 source) const {
    return from_lane<T>(value, source % at.width);
  }
  template <class T> u32 shift_left(u32 value, u32 step) const { return from_lane<T>(value, at.lane + step); }
  template <class T> u32 shift_right(u32 value, u32 step) const {
    return from_lane<T>(value, at.lane - step);
  }
  template <class T> u32 butterfly(u32 value, u32 mask) const { return from_lane<T>(value, at.lane ^ mask); }

  template <class T, operation How> u32 split(bool aye, u32 value) const {
    u32 sides[32], values[32], count = 0;
    std::ranges::copy(meet(sub_group, aye ? 1 : 0), sides);
    const auto all = meet(sub_group, value);
    for (u32 lane = 0; lane < (aye ? at.lane + 1 : at.width); ++lane)
      if (sides[lane] == sides[at.lane]) values[count++] = all[lane];
    return fold<T, How>(values[0], std::span(values + 1, count - 1));
  }
  [[nodiscard]] u32 tangle_size() const { return at.width; }

private:
  template <class T, operation How> static u32 fold(u32 start, std::span<const u32> rest) {
    T result = term<T>(start);
    for (const u32 value : rest) result = combine<How>(result, term<T>(value));
    return get(result);
  }
  template <class T> u32 from_lane(u32 value, u32 lane) const {
    const auto all = meet(sub_group, value);
    return lane < at.width ? get(make<T>(all[lane])) : 0;
  }
};

struct host_work_group : host_item {
  const shape& form;
  const extent& size;
  u32* kept;

  template <class Function> void for_each_item(Function function) const {
    for (u32 rank = 0; rank < at.size; ++rank) {
      const position item = position_in_group(form, at.group, rank);
      function(linear_index(item, size), item, kept[rank]);
    }
  }
};

template <class Kernel> void run_on_host(const arguments& given) {
  constexpr u32 size = Kernel::form.items_in_group();
  typename Kernel::shared tile[size];
  u32 words[2 * size];
  u32 cells[local_cells];
  for (std::size_t number = 0; number < given.count / size; ++number) {
    if constexpr (Kernel::form.kind == launch::range) {
      position at{};
      at.x = u32(number % given.size[0]);
      at.y = u32(number / given.size[0] % given.size[1]);
      at.z = u32(number / given.size[0] / given.size[1]);
      run_body<Kernel>(host_item{at}, number, at, given);
    } else if constexpr (Kernel::form.kind == launch::nd_range) {
      run_host_group(Kernel::form, [&](u32 rank) {
        const position at = position_in_group(Kernel::form, u32(number), rank);
        run_body<Kernel>(host_item{at}, linear_index(at, given.size), at, given, {tile, words, cells});
      });
    } else {
      const position at = position_in_group(Kernel::form, u32(number), 0);
      run_body<Kernel>(host_work_group{{at}, Kernel::form, given.size, words}, 0, at, given,
                       {tile, nullptr, nullptr});
    }
  }
}

} // namespace fuzz
