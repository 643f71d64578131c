// A group's stable sort. Runs of 1, 2, 4... elements are merged in pairs, and each element finds its own next
// place by a binary search in the other run, so all items work in every round.
#pragma once

#include <sycl/detail/collectives.hpp>
#include <sycl/detail/kernel_failure.hpp>
#include <sycl/detail/on_use.hpp>
#include <sycl/span.hpp>

#include <new>

namespace sycl::detail {

template <class T> constexpr std::size_t scratch_for(std::size_t count) {
  return count * sizeof(T) + alignof(T) - 1;
}

template <class Use> using scratch_span = span<on_use_t<std::byte, Use>>;

template <class T> T* slots_in(scratch_span<T> scratch, std::size_t count) {
  const std::size_t padding = -reinterpret_cast<std::uintptr_t>(scratch.data()) % alignof(T);
  if (padding + count * sizeof(T) > scratch.size())
    fail_kernel("group sort", "the scratch memory has the size that memory_required gives");
  return reinterpret_cast<T*>(scratch.data() + padding);
}

template <class Keys, class Key, class Less>
std::size_t merged_place(Keys keys, std::size_t count, std::size_t run, std::size_t place, const Key& key,
                         Less& less) {
  const std::size_t pair = place & ~(2 * run - 1);
  const bool is_left = (place & run) == 0;
  const std::size_t other = is_left ? pair + run : pair;
  std::size_t low = other;
  for (std::size_t high = other + run < count ? other + run : count; low < high;) {
    const std::size_t middle = (low + high) / 2;
    if (is_left ? less(keys[middle], key) : !less(key, keys[middle]))
      low = middle + 1;
    else
      high = middle;
  }
  return pair + (place & (run - 1)) + (low - other);
}

template <class Group, class Ptr, class Less>
void sort_range(const Group& group, Ptr first, Ptr last, scratch_span<Group> scratch, Less& less) {
  using element = pointee_t<Ptr>;
  const auto count = static_cast<std::size_t>(last - first);
  element* const slots = detail::slots_in<element>(scratch, count);
  group_barrier(group);
  for (std::size_t run = 1; run < count; run *= 2) {
    for (std::size_t i = rank_in(group); i < count; i += size_of(group))
      ::new (static_cast<void*>(slots + i)) element(first[i]);
    group_barrier(group);
    for (std::size_t i = rank_in(group); i < count; i += size_of(group))
      first[detail::merged_place(slots, count, run, i, slots[i], less)] = slots[i];
    group_barrier(group);
  }
}

// Where the `Count` elements that each item holds belong in the group's order.
template <std::size_t Count> class sorted_places {
public:
  template <class Group, class Key, class Less>
  sorted_places(const Group& group, const Key* own, bool is_blocked, scratch_span<Group> scratch, Less& less)
      : scratch_(scratch) {
    const std::size_t count = Count * size_of(group);
    for (std::size_t k = 0; k < Count; ++k) places_[k] = own_place(group, k, is_blocked);
    for (std::size_t run = 1; run < count; run *= 2) {
      const Key* const slots = publish(group, own);
      for (std::size_t k = 0; k < Count; ++k)
        places_[k] = detail::merged_place(slots, count, run, places_[k], own[k], less);
    }
  }

  template <class Group, class T> void move(const Group& group, T* own, bool is_blocked) const {
    const T* const slots = publish(group, own);
    for (std::size_t k = 0; k < Count; ++k) own[k] = slots[own_place(group, k, is_blocked)];
    group_barrier(group);
  }

private:
  template <class Group> static std::size_t own_place(const Group& group, std::size_t k, bool is_blocked) {
    return is_blocked ? rank_in(group) * Count + k : k * size_of(group) + rank_in(group);
  }

  template <class Group, class T> const T* publish(const Group& group, const T* own) const {
    T* const slots = detail::slots_in<T>(scratch_, Count * size_of(group));
    group_barrier(group);
    for (std::size_t k = 0; k < Count; ++k) ::new (static_cast<void*>(slots + places_[k])) T(own[k]);
    group_barrier(group);
    return slots;
  }

  scratch_span<sorted_places> scratch_;
  std::size_t places_[Count];
};

} // namespace sycl::detail
