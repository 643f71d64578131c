#include "fuzz/generator/kernel_text.hpp"

#include "fuzz/generator/writer.hpp"
#include "fuzz/kernel.hpp"

#include <fmt/ranges.h>

namespace fuzz {
namespace {

using enum agreement;

shape pick_shape(dice& roll) {
  shape form{};
  form.kind = roll.pick({launch::range, launch::range, launch::range, launch::range, launch::nd_range,
                         launch::nd_range, launch::nd_range, launch::hierarchical});
  form.dimensions = roll.pick({1, 1, 2, 3});
  form.is_short = form.kind == launch::range && roll.one_in(2);
  form.stride = form.is_short ? roll.pick({1, 1, 2}) : roll.pick({1, 1, 2, 3});
  form.has_constant_tiles = roll.one_in(2);
  form.requires_group_size = roll.one_in(3);
  form.group_size = form.group_count = {1, 1, 1};
  for (int axis = 0; axis < form.dimensions; ++axis)
    if (form.kind == launch::range) {
      form.group_count[axis] = axis > 0               ? roll.pick({1, 2, 3, 5})
                               : form.dimensions == 1 ? roll.pick({1, 13, 64, 255, 700, 1031})
                                                      : roll.pick({1, 7, 32, 41, 130});
    } else {
      form.group_size[axis] = form.dimensions == 1   ? roll.pick({1, 3, 16, 32, 33, 48, 64, 100, 128, 256})
                              : form.dimensions == 2 ? roll.pick({1, 2, 5, 8, 8, 16})
                                                     : roll.pick({1, 2, 3, 4, 4, 5});
      form.group_count[axis] = 1 + roll.below(axis == 0 ? 3 : 2);
    }
  // Rows that are whole sub-groups have a form of their own on the CPU.
  if (form.kind != launch::range && roll.one_in(3)) {
    form.group_size[0] = form.dimensions == 1 ? roll.pick({32, 64, 96, 288}) : 32;
    form.group_size[1] = std::min<std::size_t>(form.group_size[1], 3);
  }
  form.sub_group_size = form.kind == launch::nd_range ? roll.pick({32, 32, 32, 32, 16, 16, 8, 4}) : 32;
  return form;
}

std::string shape_text(const shape& form) {
  constexpr std::array kinds{"range", "nd_range", "hierarchical"};
  return fmt::format("{{launch::{}, {}, {{{}}}, {{{}}}, {}, {}, {}, {}, {}}}", kinds[int(form.kind)],
                     form.dimensions, fmt::join(form.group_size, ", "), fmt::join(form.group_count, ", "),
                     form.stride, form.is_short, form.has_constant_tiles, form.requires_group_size,
                     form.sub_group_size);
}

// Its result depends only on its arguments, so within it nothing counts as varying more than they do.
std::string helper_text(writer& write, dice& roll) {
  context at;
  at.facts = roomy | one_item | in_helper;
  at.variables = {{"a", in_group}, {"depth", in_group}};
  at.control = none;
  at.loop_depth = 1;
  std::string text = roll.pick({"", "  [[gnu::noinline]]"});
  text += "  static u32 helper(const u32* from, u32 a, u32 depth) {";
  text += write.function_body(at, {none}, 1 + int(roll.below(3)));
  return text + write.expand("\n    $ending\n  }\n", at);
}

std::string short_body(writer& write, dice& roll, context& at) {
  at.variables.insert(at.variables.end(), {{"u32(i)", none}, {"at.x", none}, {"at.y", none}, {"at.z", none}});
  at.exit = none;
  const std::string text = write.function_body(at, {none}, int(roll.below(3)));
  return text + write.expand("\n    $last", at);
}

std::string long_body(writer& write, dice& roll, context& at, launch kind) {
  const int statements = 3 + int(roll.below(9));
  if (kind != launch::range)
    at.variables.insert(at.variables.end(), {{"at.group", in_group}, {"at.size", in_group}});
  if (kind == launch::hierarchical) {
    const std::string start = write.expand("\n    $each { kept = at.x; set(tile[at.rank], u32(i)); });", at);
    const std::string text = write.function_body(at, {in_group, in_group}, statements);
    return start + text +
           write.expand("\n    $each { mix(given.digests[i], digest + get(tile[at.rank])); });", at);
  }

  at.variables.insert(at.variables.end(), {{"u32(i)", none}, {"at.x", none}, {"at.y", none}, {"at.z", none}});
  std::vector levels{in_group, none, none};
  std::string text;
  at.exit = none;
  if (kind == launch::nd_range) {
    at.variables.insert(
        at.variables.end(),
        {{"at.first", in_sub_group}, {"at.width", in_sub_group}, {"at.rank", none}, {"at.lane", none}});
    at.exit = in_group;
    // Collectives that only some sub-groups reach take another way on the CPU, so not every kernel has them.
    levels.push_back(roll.one_in(2) ? in_sub_group : in_group);
    text = write.expand("\n    set(tile[at.rank], u32(i)); words[at.rank] = words[at.size + at.rank] = at.x;"
                        "\n    if (at.rank == 0) cells[0] = cells[1] = cells[2] = 0;\n    $wait",
                        at);
  }
  return text + write.function_body(at, levels, statements) + "\n    mix(given.digests[i], digest);";
}

} // namespace

std::string kernel_text(std::uint64_t seed, int number) {
  dice roll(seed, number);
  const shape form = pick_shape(roll);
  writer write(roll, form.stride);
  const bool is_restrict = roll.one_in(4);
  const bool has_helper = !form.is_short && roll.one_in(4);
  const bool has_calls = !form.is_short && roll.one_in(3);
  context at;
  at.facts = kernel | (has_calls ? calls : 0U) | (form.is_short ? 0U : roomy) | (is_restrict ? 0U : aliases) |
             (has_helper ? helper : 0U) | (form.kind == launch::hierarchical ? group_scope : one_item) |
             (form.kind == launch::range ? 0U : tiles) | (form.kind == launch::nd_range ? sub_groups : 0U);
  at.variables = {{"given.any", in_group}, {"given.small", in_group}};

  std::string text =
      fmt::format("struct kernel_{} {{\n  static constexpr shape form{};\n", number, shape_text(form));
  text += write.expand("  using first = $stored;\n  using second = $stored;\n  using shared = $type;\n", at);
  if (has_helper) text += helper_text(write, roll);
  if (has_calls && roll.one_in(4)) text += "  [[gnu::noinline]]";
  text += fmt::format(
      "  static void body(const auto& it, std::size_t i, const position& at, const arguments& given,\n"
      "                   const first*{0} in0, const second*{0} in1, first*{0} out0, second*{0} out1,\n"
      "                   first* alias, shared* tile, u32* words, u32* cells) {{",
      is_restrict ? " __restrict" : "");
  text += form.is_short ? short_body(write, roll, at) : long_body(write, roll, at, form.kind);
  text += "\n  }\n};\n";
  return has_calls ? "#pragma clang optimize on\n" + text + "#pragma clang optimize off\n" : text;
}

} // namespace fuzz
