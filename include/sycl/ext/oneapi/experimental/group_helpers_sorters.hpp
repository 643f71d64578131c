// The sorters of sycl_ext_oneapi_group_sort. All of them merge; a radix sorter only differs in its order.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/bit_cast.hpp>
#include <sycl/detail/merge_sort.hpp>
#include <sycl/ext/oneapi/properties/properties.hpp>

#include <functional>

namespace sycl::ext::oneapi::experimental {

enum class group_algorithm_data_placement : std::uint8_t { blocked, striped };
enum class sorting_order { ascending, descending };

struct input_data_placement_key {
  static constexpr auto sheaf_rank = sycl::detail::property_rank::input_data_placement;
  template <group_algorithm_data_placement Placement>
  using value_t = property_value<input_data_placement_key,
                                 std::integral_constant<group_algorithm_data_placement, Placement>>;
};
struct output_data_placement_key {
  static constexpr auto sheaf_rank = sycl::detail::property_rank::output_data_placement;
  template <group_algorithm_data_placement Placement>
  using value_t = property_value<output_data_placement_key,
                                 std::integral_constant<group_algorithm_data_placement, Placement>>;
};
template <group_algorithm_data_placement Placement>
inline constexpr input_data_placement_key::value_t<Placement> input_data_placement;
template <group_algorithm_data_placement Placement>
inline constexpr output_data_placement_key::value_t<Placement> output_data_placement;

template <class Group, std::size_t Extent> class group_with_scratchpad {
public:
  group_with_scratchpad(Group team, span<std::byte, Extent> scratch) : team_(team), scratch_(scratch) {}

  Group get_group() const { return team_; }
  span<std::byte, Extent> get_memory() const { return scratch_; }

private:
  Group team_;
  span<std::byte, Extent> scratch_;
};

} // namespace sycl::ext::oneapi::experimental

namespace sycl::detail {

template <class Key, class Properties> constexpr bool is_placed_in_blocks() {
  if constexpr (Properties::template has_property<Key>())
    return Properties::template get_property<Key>().value ==
           ext::oneapi::experimental::group_algorithm_data_placement::blocked;
  else
    return true;
}

// Compares the chosen bits of numbers, after making all their bits count as those of an unsigned one do.
template <class T, ext::oneapi::experimental::sorting_order Order> class radix_order {
public:
  radix_order(unsigned long long mask = ~0ULL) : mask_(mask) {}
  template <class Bitset, class = decltype(std::declval<Bitset>().to_ullong())>
  radix_order(const Bitset& mask) : mask_(mask.to_ullong()) {}

  bool operator()(const T& left, const T& right) const {
    return Order == ext::oneapi::experimental::sorting_order::ascending ? digits(left) < digits(right)
                                                                        : digits(right) < digits(left);
  }

private:
  using bits = std::conditional_t<
      sizeof(T) == 1, std::uint8_t,
      std::conditional_t<sizeof(T) == 2, std::uint16_t,
                         std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>>;

  bits digits(const T& value) const {
    constexpr auto sign = static_cast<bits>(bits{1} << (8 * sizeof(T) - 1));
    const auto own = sycl::bit_cast<bits>(value);
    const bits flipped = std::is_unsigned_v<T>                        ? bits{0}
                         : std::is_integral_v<T> || (own & sign) == 0 ? sign
                                                                      : static_cast<bits>(-1);
    return static_cast<bits>((own ^ flipped) & mask_);
  }

  unsigned long long mask_;
};

template <class Less> class sorter {
public:
  template <std::size_t Extent>
  sorter(span<std::byte, Extent> scratch, Less less = Less()) : scratch_(scratch), less_(less) {}

protected:
  template <std::size_t Count, class Properties, class Group, class Key, class... Values>
  void sort_own(const Group& group, Key* keys, Values*... values) {
    const sorted_places<Count> places(
        group, keys, is_placed_in_blocks<ext::oneapi::experimental::input_data_placement_key, Properties>(),
        scratch_, less_);
    constexpr bool is_blocked =
        is_placed_in_blocks<ext::oneapi::experimental::output_data_placement_key, Properties>();
    places.move(group, keys, is_blocked);
    (places.move(group, values, is_blocked), ...);
  }

  scratch_span<Less> scratch_;
  Less less_;
};

template <class Less> struct range_sorter : sorter<Less> {
  using sorter<Less>::sorter;

  template <class Group, class Ptr> void operator()(Group group, Ptr first, Ptr last) {
    detail::sort_range(group, first, last, this->scratch_, this->less_);
  }
};

template <class T, class Less, std::size_t Count> struct value_sorter : sorter<Less> {
  using sorter<Less>::sorter;

  template <class Group> T operator()(Group group, T value) {
    this->template sort_own<1, ext::oneapi::experimental::empty_properties_t>(group,
                                                                              __builtin_addressof(value));
    return value;
  }
  template <class Group, class Properties> void operator()(Group group, span<T, Count> values, Properties) {
    this->template sort_own<Count, Properties>(group, values.data());
  }
  static constexpr std::size_t memory_required(memory_scope, std::size_t items) {
    return scratch_for<T>(Count * items);
  }
};

template <class Key, class Value, class Less, std::size_t Count> struct pair_sorter : sorter<Less> {
  using sorter<Less>::sorter;

  template <class Group> std::tuple<Key, Value> operator()(Group group, Key key, Value value) {
    this->template sort_own<1, ext::oneapi::experimental::empty_properties_t>(group, __builtin_addressof(key),
                                                                              __builtin_addressof(value));
    return {key, value};
  }
  template <class Group, class Properties>
  void operator()(Group group, span<Key, Count> keys, span<Value, Count> values, Properties) {
    this->template sort_own<Count, Properties>(group, keys.data(), values.data());
  }
  // Keys and values use the memory one after the other.
  static constexpr std::size_t memory_required(memory_scope, std::size_t items) {
    const std::size_t for_keys = scratch_for<Key>(Count * items),
                      for_values = scratch_for<Value>(Count * items);
    return for_keys > for_values ? for_keys : for_values;
  }
};

} // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {
namespace default_sorters {

template <class Compare = std::less<>> struct joint_sorter : sycl::detail::range_sorter<Compare> {
  using joint_sorter::range_sorter::range_sorter;

  template <class T> static constexpr std::size_t memory_required(memory_scope, std::size_t count) {
    return sycl::detail::scratch_for<T>(count);
  }
};
template <std::size_t Extent> joint_sorter(span<std::byte, Extent>) -> joint_sorter<>;
template <std::size_t Extent, class Compare>
joint_sorter(span<std::byte, Extent>, Compare) -> joint_sorter<Compare>;

template <class T, class Compare = std::less<>, std::size_t ElementsPerWorkItem = 1>
struct group_sorter : sycl::detail::value_sorter<T, Compare, ElementsPerWorkItem> {
  using group_sorter::value_sorter::value_sorter;
};

template <class Key, class Value, class Compare = std::less<>, std::size_t ElementsPerWorkItem = 1>
struct group_key_value_sorter : sycl::detail::pair_sorter<Key, Value, Compare, ElementsPerWorkItem> {
  using group_key_value_sorter::pair_sorter::pair_sorter;
};

} // namespace default_sorters

namespace radix_sorters {

template <class T, sorting_order Order = sorting_order::ascending, unsigned BitsPerPass = 4>
struct joint_sorter : sycl::detail::range_sorter<sycl::detail::radix_order<T, Order>> {
  using joint_sorter::range_sorter::range_sorter;

  static constexpr std::size_t memory_required(memory_scope, std::size_t count) {
    return sycl::detail::scratch_for<T>(count);
  }
};

template <class T, sorting_order Order = sorting_order::ascending, std::size_t ElementsPerWorkItem = 1,
          unsigned BitsPerPass = 4>
struct group_sorter
    : sycl::detail::value_sorter<T, sycl::detail::radix_order<T, Order>, ElementsPerWorkItem> {
  using group_sorter::value_sorter::value_sorter;
};

template <class Key, class Value, sorting_order Order = sorting_order::ascending,
          std::size_t ElementsPerWorkItem = 1, unsigned BitsPerPass = 4>
struct group_key_value_sorter
    : sycl::detail::pair_sorter<Key, Value, sycl::detail::radix_order<Key, Order>, ElementsPerWorkItem> {
  using group_key_value_sorter::pair_sorter::pair_sorter;
};

} // namespace radix_sorters
} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/epilogue.hpp>
