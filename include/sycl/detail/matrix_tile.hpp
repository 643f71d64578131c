// How the 32 lanes of a sub-group share a matrix. It is the order of NVIDIA's mma instructions on every
// device, so that operations with and without tensor cores can be mixed.
//
// A tile consists of lines: its rows or its columns. A block is a stretch of 8 lines, in which lane 4i + j
// has the j-th of four runs of line i.
#pragma once

#include <sycl/detail/lanes.hpp>

#include <type_traits>

namespace sycl::detail {

// With `Paired`, blocks of two neighbouring sets of lines alternate, as one instruction takes 16 lines.
template <unsigned Rows, unsigned Cols, unsigned Run, bool ByColumns, bool Paired> struct tile_shape {
  static constexpr bool by_columns = ByColumns;
  static constexpr unsigned run = Run;
  static constexpr unsigned lines = ByColumns ? Cols : Rows, length = ByColumns ? Rows : Cols;
  static constexpr unsigned blocks_across = lines / 8, blocks_along = length / (4 * Run);
  static constexpr unsigned blocks = blocks_across * blocks_along;
  static constexpr unsigned elements = blocks * Run; // of a lane
  static constexpr unsigned together = Paired ? 2 : 1;

  static constexpr unsigned block_at(unsigned across, unsigned along) {
    return (across / together * blocks_along + along) * together + across % together;
  }
  static constexpr unsigned first_line(unsigned block) {
    return (block / together / blocks_along * together + block % together) * 8;
  }
  static constexpr unsigned first_place(unsigned block) { return block / together % blocks_along * 4 * Run; }

  // These two are sums of a part from the lane and a part from the element.
  static constexpr unsigned line_of(unsigned lane, unsigned element) {
    return first_line(element / Run) + lane / 4;
  }
  static constexpr unsigned place_of(unsigned lane, unsigned element) {
    return first_place(element / Run) + element % Run + lane % 4 * Run;
  }

  struct holder {
    unsigned lane, element;
  };
  // Who has what is a lane's element in a tile of another shape.
  template <class Other> static constexpr holder holder_of(unsigned lane, unsigned element) {
    const unsigned other_line = Other::line_of(lane, element), other_place = Other::place_of(lane, element);
    const unsigned line = Other::by_columns == ByColumns ? other_line : other_place;
    const unsigned place = Other::by_columns == ByColumns ? other_place : other_line;
    return {line % 8 * 4 + place / Run % 4, block_at(line / 8, place / Run / 4) * Run + place % Run};
  }
};

// A lane's share. Narrow elements stay packed, so that a word keeps to one register around a loop.
template <class T, class Shape> struct tile {
  using word = std::conditional_t<sizeof(T) < 4, std::uint32_t, T>;
  static constexpr unsigned packed = sizeof(word) / sizeof(T);
  static constexpr unsigned word_count = Shape::elements / packed;

  static T element_in(word whole, [[maybe_unused]] unsigned element) noexcept {
    if constexpr (packed == 1)
      return whole;
    else
      return __builtin_bit_cast(T, static_cast<element_bits>(whole >> shift_of(element)));
  }

  T get(unsigned element) const noexcept { return element_in(words[element / packed], element); }

  // Calls `source(element)` for each, in order.
  template <class Source> void generate(Source source) {
#pragma GCC unroll 16
    for (unsigned index = 0; index < word_count; ++index) {
      if constexpr (packed == 1) {
        words[index] = source(index);
      } else {
        word whole = 0;
#pragma GCC unroll 4
        for (unsigned part = 0; part < packed; ++part)
          whole |= word{__builtin_bit_cast(element_bits, T(source(index * packed + part)))} << shift_of(part);
        words[index] = whole;
      }
    }
  }

  word words[word_count];

private:
  using element_bits = std::conditional_t<sizeof(T) == 1, std::uint8_t, std::uint16_t>;
  static constexpr unsigned shift_of(unsigned element) { return element % packed * 8 * sizeof(T); }
};

inline void meet_whole_row() noexcept { __sheaf_sub_group_barrier(whole_row.members()); }

// Where items run in turn, lanes show each other their shares in memory. The first slot is the one that an
// item has in every collective; the second lies behind all of those.
template <class Share, bool IsSecond = false> Share* row_slot(unsigned lane) noexcept {
  constexpr std::size_t items = sheaf::abi::max_group_size, first_size = 32, second_size = 16;
  constexpr std::size_t size = IsSecond ? second_size : first_size;
  static_assert(sizeof(Share) <= size);
  auto* slots = static_cast<char*>(__sheaf_collective_memory(items * (first_size + second_size), first_size));
  const std::size_t item = std::size_t{sub_group_rank(lane_count)} * lane_count + lane;
  return reinterpret_cast<Share*>(slots + (IsSecond ? items * first_size : 0) + item * size);
}

// Slots change their types, so they are read and written as bytes.
template <class Value> Value read_slot(const Value* slot) noexcept {
  Value value;
  __builtin_memcpy(static_cast<void*>(&value), slot, sizeof(Value));
  return value;
}
template <class Value> void write_slot(Value* slot, const Value& value) noexcept {
  __builtin_memcpy(static_cast<void*>(slot), &value, sizeof(Value));
}

// For each element of the shape `To`, a bit for each word of a tile from which some lane takes it.
template <class From, class To, unsigned Packed> struct source_words {
  constexpr source_words() {
    for (unsigned element = 0; element < To::elements; ++element)
      for (unsigned lane = 0; lane < lane_count; ++lane)
        masks[element] |= 1U << From::template holder_of<To>(lane, element).element / Packed;
  }
  std::uint32_t masks[To::elements] = {};
};

template <class U, class To, class T, class From>
void copy_between_lanes(tile<U, To>& to, const tile<T, From>& from) {
  using source_tile = tile<T, From>;
  const unsigned lane = __sheaf_lane_id();
  if (__sheaf_has(device_feature::hardware_lanes)) {
    static constexpr source_words<From, To, source_tile::packed> sources;
    to.generate([&](unsigned element) {
      const auto holder = From::template holder_of<To>(lane, element);
      typename source_tile::word found{};
#pragma GCC unroll 16
      for (unsigned index = 0; index < source_tile::word_count; ++index) {
        if ((sources.masks[element] >> index & 1) == 0) continue;
        const auto offered = detail::shuffle(shuffle_mode::index, whole_row, from.words[index], holder.lane);
        if (holder.element / source_tile::packed == index) found = offered;
      }
      return static_cast<U>(source_tile::element_in(found, holder.element));
    });
  } else {
    detail::write_slot(row_slot<source_tile>(lane), from);
    meet_whole_row();
    to.generate([&](unsigned element) {
      const auto holder = From::template holder_of<To>(lane, element);
      const auto* words = row_slot<source_tile>(holder.lane)->words;
      return static_cast<U>(source_tile::element_in(
          detail::read_slot(words + holder.element / source_tile::packed), holder.element));
    });
    meet_whole_row();
  }
}

template <class U, class To, class T, class From> void copy_tile(tile<U, To>& to, const tile<T, From>& from) {
  if constexpr (std::is_same_v<tile<U, To>, tile<T, From>>) {
#pragma GCC unroll 16
    for (unsigned index = 0; index < tile<U, To>::word_count; ++index) to.words[index] = from.words[index];
  } else if constexpr (To::by_columns == From::by_columns && To::run == From::run) {
    to.generate([&](unsigned element) {
      return static_cast<U>(from.get(From::template holder_of<To>(0, element).element));
    });
  } else {
    detail::copy_between_lanes(to, from);
  }
}

} // namespace sycl::detail
