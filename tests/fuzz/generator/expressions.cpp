// Values ($v), conditions ($c) and their parts. Each value is a u32 and has no side effect.
#include "fuzz/generator/grammar.hpp"

namespace fuzz {
namespace {

constexpr unsigned own_memory = kernel | varying;

constexpr rule expressions[] = {
    {"v", 45, 0, "$known"},
    {"v", 5, 0, "$n"},
    {"v", 18, own_memory, "get($element)"},
    {"v", 3, kernel | operands, "get(in$side[$v % given.count])"},
    {"v", 1, kernel, "get(in$side[given.small])"},
    {"v", 4, private_memory | operands, "mine[$v % 5]"},
    {"v", 2, private_memory, "*cursor"},
    {"v", 8, tiles | operands, "get(tile[$v % at.size])"},
    {"v", 2, tiles | operands, "given.board[at.group * at.size + $v % at.size]"},
    {"v", 3, tiles | varying, "get(tile[at.size - 1 - at.rank])"},
    {"v", 4, sub_groups | by_sub_group | operands, "words[at.first + $v % at.width]"},
    {"v", 4, own_memory, "u32($nearby)"},
    {"v", 30, operands, "($v $operator $v)"},
    {"v", 3, operands, "($v >> $v % 32)"},
    {"v", 2, operands, "($v << $v % 32)"},
    {"v", 3, operands, "($v $divide ($v % 19 + 1))"},
    {"v", 2, operands | kernel, "($v $divide given.divisor)"},
    {"v", 4, operands, "($c ? $v : $v)"},
    {"v", 3, operands, "combine<$order>($v, $v)"},
    {"v", 3, operands, "get(make<$scalar>($v))"},
    {"v", 1, operands, "u32(i32($v) >> 7)"},
    {"v", 1, operands, "u32(std::popcount($v) + std::countl_zero($v))"},
    {"v", 1, operands, "std::rotl($v, int($v % 32))"},
    {"v", 5, operands, "$arithmetic($v, $v)"},
    {"v", 1, operands, "real_root($v)"},
    {"v", 2, operands | kernel | roomy, "it.template evaluate<$maths>($v + given.phase)"},
    {"v", 1, kernel, "it.template evaluate<$quick_maths>(given.phase)"}, // a constant in a variant
    {"v", 2, operands, "constants.at[$v % 7]"},
    {"v", 2, operands | kernel, "given.table.at[$v % 7]"},
    {"v", 1, operands | kernel, "($c ? given.table : constants).at[$v % 7]"},
    {"v", 1, operands | roomy, "functions[$v % 3]($v, $v)"},
    {"v", 4, operands | helper, "helper(constants.at, $v, $v % 4)"},
    {"v", 4, operands | helper | private_memory, "helper(mine, $v, $v % 4)"},
    {"v", 8, operands | in_helper, "from[$v % 5]"},

    {"c", 4, 0, "($v < $v)"},
    {"c", 4, 0, "($v % 4 != 0)"},
    {"c", 3, 0, "($v % 16 < 8)"},
    {"c", 1, 0, "($v % 64 == 1)"},
    {"c", 1, operands, "($c && $c)"},
    {"c", 1, operands, "($c || $c)"},
    {"c", 2, own_memory, "(i % 8 != 0)"},
    {"c", 1, own_memory, "(i + 3 < given.count)"},
    {"c", 1, own_memory, "(i / 2500 % 2 == 0)"}, // long runs of items agree, as a wide entry needs
    {"c", 2, own_memory, "(std::size_t{$place} $compare $limit)"},
    {"c", 1, own_memory, "($narrow($place + $offset) $compare $narrow($limit))"},
    {"compare", 1, 0, "<|<=|>|>=|==|!="},
    {"limit", 1, 0, "16U|31U|32U|40U|given.small|(given.small * 32)|given.any"},
    {"c", 2, tiles | varying, "(at.rank == $v % at.size)"},
    {"c", 2, sub_groups | varying, "(at.lane + 1 != at.width)"},

    {"element", 5, 0, "in$side[$own]"},
    {"element", 4, 0, "$output"},
    {"element", 1, 0, "in$side[given.count - 1 - i]"},
    {"element", 1, 0, "in$side[i / 2]"},
    {"element", 2, 0, "in$side[i + given.small $divide given.divisor]"},
    {"element", 1, 0, "in$side[i / given.divisor * given.divisor + u32(i % given.divisor)]"},
    {"element", 5, 0, "in$side[($nearby) % given.count]"},
    {"element", 2, 0, "in$side[std::min<std::size_t>($nearby, given.count - 1)]"},
    {"element", 1, 0, "in$side[std::max(int(i) - int(given.small), 0)]"},
    {"element", 1, 0, "in$side[i == given.small ? given.count - 1 : i]"},
    {"element", 1, 0, "in$side[i >= given.divisor ? u32(i) - given.divisor : u32(i) + 1]"},
    {"output", 3, 0, "out$side[$own]"},
    {"output", 1, aliases, "(alias - 1)[$own]"},

    // Mostly, but not always, one step from the last item's.
    {"nearby", 4, 0, "std::size_t($narrow($place + $offset))"},
    {"nearby", 2, 0, "$narrow($place + $offset) $divide std::size_t{given.small + $power}"},
    {"nearby", 1, 0, "(($place + $offset) & ($power - 1))"},
    {"nearby", 1, 0, "(($place + $offset) & -$power)"},
    {"nearby", 1, 0, "std::size_t($narrow($place * $power + $offset) >> $shift)"},
    {"nearby", 1, 0, "std::size_t($narrow(~$place + $offset))"},
    {"place", 2, 0, "i|i|at.x|at.rank"},
    {"offset", 1, 0, "0U|32U|-5U|250U|given.small|given.any|0x7ffffff5U"},
    {"power", 1, 0, "2U|8U|16U|32U|64U"},
    {"shift", 1, 0, "1|3|4|5"},
    {"narrow", 1, 0, "u8|i8|u16|i32|i32|u32|u32|u64"},

    {"side", 1, 0, "0|1"},
    {"operator", 1, 0, "+|+|-|*|^|^|&|bitor"},
    {"divide", 1, 0, "/|%"},
    {"maths", 1, 0, "sine|cosine"},
    {"maths", 1, 0, "$quick_maths"},
    {"quick_maths", 1, 0, "quick_root|quick_power|quick_sine|quick_reciprocal"},
    {"order", 1, 0, "least|most"},
    {"arithmetic", 1, 0, "signed_quotient|signed_remainder|long_quotient|high_product|saturated_sum"},
    {"arithmetic", 1, 0, "real_quotient|real_product|real_product|through_real<float>|through_real<double>"},
    {"scalar", 1, 0, "u32|u32|u32|u32|u8|i8|u16|i16|u64|float|double"},
    {"type", 4, 0, "$scalar"},
    {"type", 1, roomy, "record<u8, 3>|record<u32, 3>|record<float, 4, 16>|record<u64, 2>"},
    {"stored", 8, 0, "$type"},
    {"stored", 1, roomy, "record<u32, 19>|record<u32, 24, 16>|record<u16, 37>|record<u64, 20, 16>"},
    {"held", 8, 0, "$type"},
    {"held", 1, 0, "bool"},
};

} // namespace

std::span<const rule> expression_rules() { return expressions; }

} // namespace fuzz
