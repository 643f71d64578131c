// The commands that random graphs are made of. All their memory lies in one arena.
#pragma once

#include <sycl/sycl.hpp>

#include <array>
#include <cstdint>

namespace fuzz {

enum class command_kind {
  map,
  store_if,
  load_if,
  interior,
  bounded,
  gather,
  widen,
  reduce,
  fill,
  copy,
  count
};

// The item at (x, y, z) has the element x * stride[0] + y * stride[1] + z * stride[2], from byte `start`.
struct view {
  std::int64_t start;
  std::array<std::int64_t, 3> stride;
};

struct command {
  [[nodiscard]] std::int64_t items() const { return extent[0] * extent[1] * extent[2]; }

  command_kind kind;
  int dimensions;
  int element_size, first_size; // of `out` and `second`; of `first`
  std::array<std::int64_t, 3> extent;
  view out, first, second; // a reduction's result is the element at the start of `second`
  std::uint32_t value;
};

template <class T> struct array_view {
  array_view(std::byte* arena, const view& given)
      : base(reinterpret_cast<T*>(arena + given.start)), along(given.stride[0]), down(given.stride[1]),
        deep(given.stride[2]) {}

  template <int Dimensions> T& operator[](sycl::id<Dimensions> at) const {
    std::int64_t index = std::int64_t(at[Dimensions - 1]) * along;
    if constexpr (Dimensions > 1) index += std::int64_t(at[Dimensions - 2]) * down;
    if constexpr (Dimensions > 2) index += std::int64_t(at[0]) * deep;
    return base[index];
  }

  T* base;
  std::int64_t along, down, deep;
};

template <int Dimensions> sycl::range<Dimensions> range_of(const command& given) {
  if constexpr (Dimensions == 1)
    return {std::size_t(given.extent[0])};
  else if constexpr (Dimensions == 2)
    return {std::size_t(given.extent[1]), std::size_t(given.extent[0])};
  else
    return {std::size_t(given.extent[2]), std::size_t(given.extent[1]), std::size_t(given.extent[0])};
}

template <class T, int Dimensions>
void submit_shaped(sycl::handler& group, const command& given, std::byte* arena) {
  const array_view<T> out(arena, given.out), first(arena, given.first), second(arena, given.second);
  const sycl::range<Dimensions> size = range_of<Dimensions>(given);
  const T value = T(given.value);
  if (given.kind == command_kind::map) {
    group.parallel_for(size, [=](sycl::item<Dimensions> item) {
      const sycl::id<Dimensions> at = item.get_id();
      out[at] = T(first[at] * 3U + (second[at] >> 1U) + value + item.get_linear_id());
    });
  } else if (given.kind == command_kind::bounded) {
    sycl::range<Dimensions> all = size, each = size;
    for (int axis = 0; axis < Dimensions; ++axis) {
      each[axis] = axis == Dimensions - 1 ? 32 : 2;
      all[axis] = (size[axis] + each[axis] - 1) / each[axis] * each[axis];
    }
    group.parallel_for(sycl::nd_range{all, each}, [=](sycl::nd_item<Dimensions> item) {
      const sycl::id<Dimensions> at = item.get_global_id();
      for (int axis = 0; axis < Dimensions; ++axis)
        if (int(at[axis]) >= int(size[axis])) return;
      out[at] = T((first[at] ^ value) + second[at] + item.get_local_linear_id() + item.get_group_linear_id());
    });
  } else if constexpr (sizeof(T) == 4) {
    group.parallel_for(size, sycl::reduction(second.base, sycl::plus<T>()),
                       [=](sycl::id<Dimensions> at, auto& sum) {
                         sum += first[at];
                         out[at] = first[at] + value;
                       });
  }
}

template <class T> void submit_typed(sycl::handler& group, const command& given, std::byte* arena) {
  const array_view<T> out(arena, given.out), first(arena, given.first), second(arena, given.second);
  const sycl::range<1> size = range_of<1>(given);
  const T value = T(given.value);
  switch (given.kind) {
  case command_kind::store_if:
    return group.parallel_for(size, [=](sycl::id<1> at) {
      if (first[at] % 3 == 1) out[at] = T(second[at] + value);
    });
  case command_kind::load_if:
    return group.parallel_for(size,
                              [=](sycl::id<1> at) { out[at] = first[at] % 4 == 0 ? second[at] : value; });
  case command_kind::interior:
    return group.parallel_for(size, [=](sycl::id<1> at) {
      if (at[0] > 0 && at[0] + 1 < size[0]) out[at] = T(first[at] - second[at]);
    });
  case command_kind::gather:
    return group.parallel_for(size,
                              [=](sycl::id<1> at) { out[at] = first[sycl::id<1>(second[at] % size[0])]; });
  case command_kind::widen:
    return group.parallel_for(
        size, [=, narrow = array_view<std::int16_t>(arena, given.first)](sycl::id<1> at) {
          out[at] = T(sycl::bit_cast<std::uint32_t>(float(narrow[at]) * 0.37F + float(second[at] % 64)));
        });
  case command_kind::fill: return group.fill(out.base, value, size[0]);
  case command_kind::copy: return group.copy(first.base, out.base, size[0]);
  default:
    if constexpr (sizeof(T) == 4) {
      if (given.dimensions == 2) return submit_shaped<T, 2>(group, given, arena);
      if (given.dimensions == 3) return submit_shaped<T, 3>(group, given, arena);
    }
    return submit_shaped<T, 1>(group, given, arena);
  }
}

// Only elements of four bytes have reductions, and ranges of more than one dimension.
inline void submit(sycl::handler& group, const command& given, std::byte* arena) {
  if (given.element_size == 1) return submit_typed<std::uint8_t>(group, given, arena);
  if (given.element_size == 4) return submit_typed<std::uint32_t>(group, given, arena);
  submit_typed<std::uint64_t>(group, given, arena);
}

} // namespace fuzz
