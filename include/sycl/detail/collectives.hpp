// Reduce, scan and broadcast over a group, for any device-copyable type. Values are combined in the
// order of their items, unless the operator is known to commute. Every barrier sits in control flow that is
// the same for the whole group, which lets the CPU run these as loops.
#pragma once

#include <sycl/functional.hpp>
#include <sycl/group.hpp>

#include <iterator>

namespace sycl::detail {

template <class Ptr> using pointee_t = std::remove_cv_t<typename std::iterator_traits<Ptr>::value_type>;

// Room for a T, which need not have a default constructor.
template <class T, bool = std::is_trivially_copyable_v<T> && std::is_trivially_copy_assignable_v<T>>
union raw_storage {
  constexpr raw_storage() noexcept : nothing() {}
  constexpr raw_storage(const T& initial) noexcept : value(initial) {}

  char nothing[sizeof(T)];
  T value;
};

// Any other device-copyable type may be copied as bytes too, and needs no destruction.
template <class T> union raw_storage<T, false> {
  raw_storage() noexcept : nothing() {}
  raw_storage(const T& initial) noexcept : value(initial) {}
  raw_storage(const raw_storage& other) noexcept { *this = other; }
  raw_storage& operator=(const raw_storage& other) noexcept {
    __builtin_memmove(static_cast<void*>(this), static_cast<const void*>(&other), sizeof(T));
    return *this;
  }
  ~raw_storage() {} // NOLINT(modernize-use-equals-default): that would be deleted where T has a destructor

  char nothing[sizeof(T)];
  T value;
};

// A partial result that may be empty, for operators without an identity.
template <class T> struct maybe {
  raw_storage<T> stored;
  bool is_set = false;
};

template <class T, class Op> struct maybe_operator {
  maybe<T> operator()(maybe<T> x, const maybe<T>& y) const {
    if (y.is_set) {
      x.stored = x.is_set ? static_cast<T>(op(x.stored.value, y.stored.value)) : y.stored.value;
      x.is_set = true;
    }
    return x;
  }

  Op op;
};

template <class T, std::size_t Count> T* local_array() noexcept {
  return static_cast<T*>(__sheaf_static_local_memory(sizeof(T) * Count, alignof(T)));
}

template <class Group> std::uint32_t rank_in(const Group& group) noexcept {
  return static_cast<std::uint32_t>(group.get_local_linear_id());
}
template <class Group> std::uint32_t size_of(const Group& group) noexcept {
  return static_cast<std::uint32_t>(group.get_local_linear_range());
}

// Where items run in turn, the leader does the work on values that the others have published. An item
// uses the same slot in every collective, so one sub-group cannot disturb another.
class published_values {
  static constexpr std::size_t slot_size = 32;

public:
  template <class T> static bool suit() noexcept {
    return sizeof(T) <= slot_size && !__sheaf_has(device_feature::hardware_lanes) &&
           !__sheaf_has(device_feature::whole_rows);
  }

  // Returns what the leader's `work(slots, count)` has left in the caller's slot.
  template <class Group, class T, class Work> static T exchange(const Group& group, const T& x, Work work) {
    published_values own;
    own.at<T>(0) = x;
    group_barrier(group);
    if (group.leader()) work(own, size_of(group));
    group_barrier(group);
    return own.at<T>(0);
  }

  template <class T> T& at(std::uint32_t distance) const noexcept {
    auto* slots =
        static_cast<char*>(__sheaf_collective_memory(sheaf::abi::max_group_size * slot_size, slot_size));
    return *reinterpret_cast<T*>(slots + (std::size_t{rank_in_group()} + distance) * slot_size);
  }
};

template <class T, class Op> constexpr bool has_lane_instruction() noexcept {
  constexpr operation kind = operation_of<Op, T>();
  return std::is_integral_v<T> && sizeof(T) <= 4 && kind != operation::multiply && has_identity<T>(kind);
}

template <class T, class Op> T reduce_by_instruction(lane_set lanes, T x) noexcept {
  constexpr lane_reduction instruction = [] {
    switch (operation_of<Op, T>()) {
    case operation::add: return lane_reduction::add;
    case operation::min:
      return std::is_signed_v<T> ? lane_reduction::min_signed : lane_reduction::min_unsigned;
    case operation::max:
      return std::is_signed_v<T> ? lane_reduction::max_signed : lane_reduction::max_unsigned;
    case operation::bit_and:
    case operation::all: return lane_reduction::all;
    case operation::bit_xor: return lane_reduction::parity;
    default: return lane_reduction::any;
    }
  }();
  return static_cast<T>(
      __sheaf_sub_group_reduce(instruction, lanes.members(), static_cast<std::uint32_t>(x)));
}

// Combines the values of the first `used` lanes. Only lane 0 gets the result.
template <class T, class Op> T reduce_lanes(lane_set lanes, std::uint32_t used, T x, const Op& op) {
  if constexpr (has_lane_instruction<T, Op>())
    if (__sheaf_has(device_feature::sub_group_reduce))
      return reduce_by_instruction<T, Op>(lanes, lanes.own() < used ? x : known_identity_v<Op, T>);
  for (std::uint32_t distance = 1; distance < used; distance *= 2) {
    const T later = detail::shuffle(shuffle_mode::down, lanes, x, distance);
    if (used == lanes.width || lanes.own() + distance < used) x = static_cast<T>(op(x, later));
  }
  return x;
}

template <class T, class Op> T scan_lanes(lane_set lanes, T x, const Op& op) {
  for (std::uint32_t distance = 1; distance < lanes.count; distance *= 2) {
    const T earlier = detail::shuffle(shuffle_mode::up, lanes, x, distance);
    if (lanes.own() >= distance) x = static_cast<T>(op(earlier, x));
  }
  return x;
}

// Unless `ForAll`, only lane 0 is sure to get the result.
template <bool ForAll, class T, class Op> T reduce_sub_group(std::uint32_t width, T x, const Op& op) {
  // Not under with_lanes: ptxas 13.0 predicates a lone redux.sync before it has computed the predicate.
  if constexpr (has_lane_instruction<T, Op>())
    if (__sheaf_has(device_feature::sub_group_reduce))
      return reduce_by_instruction<T, Op>(own_lanes(width), x);
  return with_lanes(width, [&](lane_set lanes) {
    if (!ForAll) return reduce_lanes(lanes, lanes.count, x, op);
    // The standard operators commute, so every lane can work out the result for itself.
    if (operation_of<Op, T>() != operation::other && is_number_v<T> && lanes.count == width) {
      for (std::uint32_t distance = 1; distance < width; distance *= 2)
        x = static_cast<T>(op(x, detail::shuffle(shuffle_mode::butterfly, {width, width}, x, distance)));
      return x;
    }
    return detail::shuffle(shuffle_mode::index, lanes, reduce_lanes(lanes, lanes.count, x, op), 0);
  });
}

// The rest of a work-group's collectives take each row for one sub-group. Where lanes run in turn, narrow
// sub-groups may have drifted apart, and a shuffle would not wait for them.
inline void gather_rows() noexcept {
  if (!__sheaf_has(device_feature::hardware_lanes) && __sheaf_sub_group_width() != lane_count)
    __sheaf_group_barrier();
}

// So many results of sub-groups are read at once, which is quicker than any shuffle.
inline constexpr std::uint32_t few_sub_groups = 8;

template <class T, class Op> T combine_few(const T* results, std::uint32_t count, const Op& op) {
  T total = results[0];
  for (std::uint32_t i = 1; i < few_sub_groups; ++i)
    if (const T next = results[i]; i < count) total = static_cast<T>(op(total, next));
  return total;
}

// Combines the first `count` results of sub-groups, for all lanes of the caller's.
template <class T, class Op> T combine_many(const T* results, std::uint32_t count, const Op& op) {
  T total = results[0];
  if (__sheaf_has(device_feature::hardware_lanes) && own_lanes(lane_count).count == lane_count) {
    if (__sheaf_lane_id() < count) total = results[__sheaf_lane_id()];
    return detail::shuffle(shuffle_mode::index, whole_row, reduce_lanes(whole_row, count, total, op), 0);
  }
#pragma GCC unroll 1
  for (std::uint32_t i = 1; i < count; ++i) total = static_cast<T>(op(total, results[i]));
  return total;
}

// The usual group, which gets straight-line code: a few sub-groups, none of them short.
template <class T> bool has_few_whole_sub_groups() noexcept {
  constexpr std::uint32_t multiples_of_lanes = (few_sub_groups - 1) * lane_count;
  return sizeof(T) <= sizeof(std::uint64_t) && __sheaf_has(device_feature::hardware_lanes) &&
         __builtin_expect(((items_in_group() - lane_count) & ~multiples_of_lanes) == 0, 1);
}

// In the CPU's form for whole rows, one row runs after another, so each can go on from the last one's result.
inline bool rows_take_turns() noexcept {
  return __sheaf_has(device_feature::whole_rows) && !__sheaf_has(device_feature::hardware_lanes);
}

// Here and in the scan, the barrier that protects the previous call's results comes first: a GPU passes it
// while it waits for `x` to be loaded.
template <class Group, class T, class Op> T reduce_work_group(const Group& group, T x, const Op& op) {
  T* const results = local_array<T, lane_count>();
  gather_rows();
  __sheaf_reuse_barrier();
  // The standard operators commute, so only the last row need look across its lanes.
  if constexpr (operation_of<Op, T>() != operation::other && is_number_v<T>)
    if (rows_take_turns()) {
      if (rank_in(group) >= lane_count) x = static_cast<T>(op(results[__sheaf_lane_id()], x));
      if (rank_in(group) >= size_of(group) - lane_count) x = reduce_lanes(whole_row, lane_count, x, op);
      results[__sheaf_lane_id()] = x;
      __sheaf_group_barrier();
      return results[0];
    }
  x = reduce_sub_group<false>(lane_count, x, op);
  if (rank_in(group) % lane_count == 0) results[rank_in(group) / lane_count] = x;
  __sheaf_group_barrier();
  const std::uint32_t count = sub_groups_in_group(lane_count);
  if (sizeof(T) > sizeof(std::uint64_t) || count > few_sub_groups) return combine_many(results, count, op);
  return count == few_sub_groups ? combine_few(results, few_sub_groups, op) : combine_few(results, count, op);
}

// Slower, but with room for one value only.
template <class Group, class T, class Op> T reduce_large_values(const Group& group, T x, const Op& op) {
  T& total = *local_array<T, 1>();
  gather_rows();
  x = reduce_sub_group<false>(lane_count, x, op);
  for (std::uint32_t turn = 0; turn < size_of(group); turn += lane_count) {
    __sheaf_group_barrier();
    if (rank_in(group) == turn) total = turn == 0 ? x : static_cast<T>(op(total, x));
  }
  __sheaf_group_barrier();
  return total;
}

template <class Group, class T, class Op> T reduce(const Group& group, const T& x, const Op& op) {
  if (!is_lane_subset<Group> && published_values::suit<T>())
    return published_values::exchange(group, x, [&](published_values slots, std::uint32_t count) {
      T total = slots.at<T>(0);
      for (std::uint32_t i = 1; i < count; ++i) total = static_cast<T>(op(total, slots.at<T>(i)));
      for (std::uint32_t i = 0; i < count; ++i) slots.at<T>(i) = total;
    });
  if constexpr (is_lane_subset<Group>)
    return sheaf_lanes(group).reduce(x, op);
  else if constexpr (is_sub_group<Group>)
    return reduce_sub_group<true>(__sheaf_sub_group_width(), x, op);
  else if constexpr (sizeof(T) > 128)
    return reduce_large_values(group, x, op);
  else
    return reduce_work_group(group, x, op);
}

template <bool Inclusive, class Group, class T, class Op>
T scan_work_group(const Group& group, T x, const Op& op) {
  T* const results = local_array<T, lane_count>();
  const std::uint32_t rank = rank_in(group);
  const auto scan_own_sub_group = [&](lane_set lanes) {
    const T inclusive = scan_lanes(lanes, x, op);
    if (__sheaf_lane_id() == lanes.count - 1) results[rank / lane_count] = inclusive;
    return Inclusive ? inclusive : detail::shuffle(shuffle_mode::up, lanes, inclusive, 1);
  };
  const auto behind = [&](const T& before) {
    return !Inclusive && __sheaf_lane_id() == 0 ? before : static_cast<T>(op(before, x));
  };
  gather_rows();
  __sheaf_reuse_barrier();
  if (rows_take_turns()) {
    // Every lane keeps the total so far, so that no address is the same for the whole group.
    T& before = results[__sheaf_lane_id()];
    T inclusive = scan_lanes(whole_row, x, op);
    x = Inclusive ? inclusive : detail::shuffle(shuffle_mode::up, whole_row, inclusive, 1);
    inclusive = detail::shuffle(shuffle_mode::index, whole_row, inclusive, lane_count - 1);
    if (rank >= lane_count) x = behind(before), inclusive = static_cast<T>(op(before, inclusive));
    before = inclusive;
    __sheaf_group_barrier();
    return x;
  }
  if (has_few_whole_sub_groups<T>()) {
    x = scan_own_sub_group(whole_row);
    __sheaf_group_barrier();
    const T before = combine_few(results, rank / lane_count, op);
    return rank < lane_count ? x : behind(before);
  }
  x = with_lanes(lane_count, scan_own_sub_group);
  __sheaf_group_barrier();
  return rank < lane_count ? x : behind(combine_many(results, rank / lane_count, op));
}

// The leader's result of an exclusive scan means nothing.
template <bool Inclusive, class Group, class T, class Op>
T scan(const Group& group, const T& x, const Op& op) {
  if (!is_lane_subset<Group> && published_values::suit<T>())
    return published_values::exchange(group, x, [&](published_values slots, std::uint32_t count) {
      T before = slots.at<T>(0);
      for (std::uint32_t i = 1; i < count; ++i) {
        const T through = static_cast<T>(op(before, slots.at<T>(i)));
        slots.at<T>(i) = Inclusive ? through : before;
        before = through;
      }
    });
  if constexpr (is_lane_subset<Group>)
    return sheaf_lanes(group).template scan<Inclusive>(x, op);
  else if constexpr (is_sub_group<Group>)
    return with_lanes(__sheaf_sub_group_width(), [&](lane_set lanes) {
      const T inclusive = scan_lanes(lanes, x, op);
      return Inclusive ? inclusive : detail::shuffle(shuffle_mode::up, lanes, inclusive, 1);
    });
  else
    return scan_work_group<Inclusive>(group, x, op);
}

template <class Group, class T>
T shuffle_in([[maybe_unused]] const Group& group, shuffle_mode mode, const T& x, std::size_t operand) {
  if constexpr (is_lane_subset<Group>)
    return sheaf_lanes(group).shuffle(mode, x, static_cast<std::uint32_t>(operand));
  else
    return detail::shuffle(mode, x, operand);
}

template <class Group, class T> T broadcast(const Group& group, const T& x, std::size_t source) {
  if constexpr (is_sub_group<Group>) {
    return detail::shuffle_in(group, shuffle_mode::index, x, source);
  } else {
    T* const shared = local_array<T, 1>();
    __sheaf_reuse_barrier();
    if (rank_in(group) == source)
      __builtin_memcpy(static_cast<void*>(shared), static_cast<const void*>(&x), sizeof(T));
    __sheaf_group_barrier();
    return *shared;
  }
}

inline std::uint32_t ballot(bool vote) noexcept {
  return with_lanes(__sheaf_sub_group_width(), [&](lane_set lanes) {
    return __sheaf_ballot(lanes.members(), vote) >> lanes.first() & first_lanes(lanes.width);
  });
}

template <class Group> bool any_vote(const Group& group, bool vote) {
  if constexpr (is_lane_subset<Group>)
    return sheaf_lanes(group).ballot(vote) != 0;
  else if constexpr (is_sub_group<Group>)
    return ballot(vote) != 0;
  else if (__sheaf_has(device_feature::group_count_if))
    return __sheaf_group_count_if(vote) != 0;
  else
    return detail::reduce(group, vote, logical_or<bool>());
}

} // namespace sycl::detail
