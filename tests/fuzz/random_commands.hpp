// Chooses commands whose arrays are the same, shifted, strided or partly overlapping. No command races with
// itself, so a list of them has one right result.
#pragma once

#include "fuzz/generator/dice.hpp"
#include "fuzz/graph_commands.hpp"

#include <algorithm>
#include <vector>

namespace fuzz {

class command_chooser {
public:
  // `wide_items` are so many that a GPU gives each thread several.
  command_chooser(dice& roll, std::int64_t wide_items) : roll_(roll) {
    const std::int64_t width = roll.pick({1, 7, 32, 33, 100, 256});
    shape_ = {width, 1 + roll.below(roll.one_in(2) ? 4 : 60), 1 + roll.below(3)};
    if (roll.one_in(25)) shape_ = {1031, wide_items / 1031 / 2 + 1, 2};
    slot_size_ = (shape_[0] + 4) * shape_[1] * shape_[2] * 24 + 512;
    usual_size_ = roll.pick({4, 4, 4, 1, 8});
    mischief_ = roll.pick({3U, 8U, 40U});
  }

  [[nodiscard]] std::size_t arena_size() const { return slots * slot_size_; }

  command next() {
    command made{};
    made.kind = roll_.one_in(3) ? command_kind::map : command_kind(roll_.below(int(command_kind::count)));
    made.element_size = roll_.one_in(mischief_) ? roll_.pick({1, 4, 8}) : usual_size_;
    if (made.kind == command_kind::reduce) made.element_size = 4;
    made.first_size = made.kind == command_kind::widen ? 2 : made.element_size;
    const bool has_shapes = made.kind == command_kind::map || made.kind == command_kind::bounded ||
                            made.kind == command_kind::reduce;
    made.dimensions = has_shapes && made.element_size == 4 ? 1 + int(roll_.below(3)) : 1;
    made.extent = shape_;
    for (int axis = 2; axis >= made.dimensions; --axis)
      made.extent[axis - 1] *= std::exchange(made.extent[axis], 1);
    if (roll_.one_in(mischief_)) made.extent[0] = 1 + roll_.below(made.extent[0]);
    return with_other_arguments(made);
  }

  command with_other_arguments(command made) {
    made.value = std::uint32_t(roll_.bits());
    do {
      made.out = choose_view(made, made.element_size, true);
      made.first = choose_view(made, made.first_size, false);
      made.second = choose_view(made, made.element_size, false);
      if (made.kind == command_kind::reduce) made.second.stride = {};
    } while (races(made));
    return made;
  }

  // Whether the order of the two may matter.
  static bool conflict(const command& one, const command& other) {
    for (const access& left : accesses_of(one))
      for (const access& right : accesses_of(other))
        if ((left.writes || right.writes) && left.first < right.end && right.first < left.end) return true;
    return false;
  }

private:
  static constexpr int slots = 5;

  struct access {
    view where;
    int size;
    bool writes, is_for_all; // any item may touch any of its elements
    std::int64_t first = 0, end = 0;
  };

  view choose_view(const command& made, int size, bool is_written) {
    const bool is_transfer = made.kind == command_kind::fill || made.kind == command_kind::copy;
    std::int64_t step = 1, padding = 0;
    if (!is_transfer && roll_.one_in(mischief_)) step = roll_.pick({2, 3, -1, is_written ? 2 : 0});
    if (roll_.one_in(mischief_)) padding = roll_.below(4);
    const std::int64_t pitch = made.extent[0] + padding;
    view chosen{roll_.below(slots) * slot_size_ + 128, {step, step * pitch, step * pitch * made.extent[1]}};
    if (made.dimensions == 2 && roll_.one_in(mischief_)) chosen.stride = {step * made.extent[1], step, 0};
    for (int axis = 0; axis < 3; ++axis)
      if (step < 0) chosen.start -= chosen.stride[axis] * (made.extent[axis] - 1) * size;
    if (roll_.one_in(mischief_)) chosen.start += roll_.pick({-2, -1, 1, 2, 16}) * size;
    if (step == 1 && roll_.one_in(2 * mischief_)) chosen.start += made.items() / 2 * size;
    return chosen;
  }

  static std::vector<access> accesses_of(const command& given) {
    const bool reduces = given.kind == command_kind::reduce;
    const bool is_copy = given.kind == command_kind::copy;
    std::vector<access> all{{given.out, given.element_size, true, false}};
    if (given.kind != command_kind::fill)
      all.push_back({given.first, given.first_size, false, is_copy || given.kind == command_kind::gather});
    if (given.kind != command_kind::fill && !is_copy)
      all.push_back({given.second, given.element_size, reduces, reduces});
    for (access& each : all) {
      each.first = each.where.start;
      each.end = each.first + each.size;
      for (int axis = 0; axis < 3; ++axis)
        (each.where.stride[axis] < 0 ? each.first : each.end) +=
            each.where.stride[axis] * (given.extent[axis] - 1) * each.size;
    }
    return all;
  }

  template <class Visit> static void for_each_byte(const command& given, const access& touched, Visit visit) {
    const auto [along, down, deep] = touched.where.stride;
    std::int32_t item = 0;
    for (std::int64_t z = 0; z < given.extent[2]; ++z)
      for (std::int64_t y = 0; y < given.extent[1]; ++y)
        for (std::int64_t x = 0; x < given.extent[0]; ++x, ++item)
          for (int byte = 0; byte < touched.size; ++byte)
            visit(item, touched.where.start + (x * along + y * down + z * deep) * touched.size + byte);
  }

  // An item may read what it writes itself, but only as the same type.
  static bool races(const command& given) {
    const std::vector<access> all = accesses_of(given);
    bool is_racy = false;
    for (const access& written : all)
      for (const access& other : all) {
        if (!written.writes || &other == &written || other.end <= written.first || written.end <= other.first)
          continue;
        if (written.is_for_all || other.is_for_all || written.size != other.size) return true;
        std::vector<std::int32_t> writer(written.end - written.first, -1);
        for_each_byte(given, written,
                      [&](std::int32_t item, std::int64_t byte) { writer[byte - written.first] = item; });
        for_each_byte(given, other, [&](std::int32_t item, std::int64_t byte) {
          if (byte < written.first || byte >= written.end) return;
          is_racy |= writer[byte - written.first] != -1 && writer[byte - written.first] != item;
        });
      }
    return is_racy;
  }

  dice& roll_;
  std::array<std::int64_t, 3> shape_{};
  std::int64_t slot_size_;
  int usual_size_;
  std::uint32_t mischief_; // one choice in so many is an odd one
};

} // namespace fuzz
