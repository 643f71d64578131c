#include "fuzz/generator/writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace fuzz {
namespace {

using enum agreement;

constexpr int deepest_block = 3;
constexpr int deepest_loop = 2;
constexpr int deepest_operand = 2;

std::string new_line(const context& at) { return "\n" + std::string(4 + 2 * at.depth, ' '); }

std::string_view pick_alternative(std::string_view text, dice& roll) {
  for (auto skipped = roll.below(std::ranges::count(text, '|') + 1); skipped > 0; --skipped)
    text.remove_prefix(text.find('|') + 1);
  return text.substr(0, text.find('|'));
}

} // namespace

std::string writer::expand(std::string_view text, const context& at) {
  std::string written;
  for (std::size_t sign = 0; (sign = text.find('$')) != std::string_view::npos;) {
    written += text.substr(0, sign);
    text.remove_prefix(sign + 1);
    const std::string_view name = text.substr(0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_"));
    written += placeholder(name, at);
    text.remove_prefix(name.size());
  }
  return written += text;
}

std::string writer::placeholder(std::string_view name, context at) {
  if (name == "var") return at.target;
  if (name == "k") return at.fresh_name;
  if (name == "known") {
    const variable& known = pick_variable(at, false);
    return known.is_assignable ? "get(" + known.name + ")" : known.name;
  }
  if (name == "own") return fmt::format("i * {} + {}", stride_, roll_.below(stride_));
  if (name == "n")
    return fmt::format("{}U", roll_.pick({0U, 1U, 2U, 5U, 32U, 255U, 1U << 31, ~0U, unsigned(roll_.bits())}));
  if (name == "items") return item_loop_body(at);
  if (name == "loop") {
    at.loop = at.wanted;
    ++at.loop_depth;
    at.variables.push_back({at.fresh_name, at.wanted});
  }
  if (name == "called") at.loop = at.exit = std::nullopt;
  if (name == "loop" || name == "block" || name == "called") return block(at);
  if (name == "any" || name == "anyc" || name == "same") {
    at.wanted = name == "same" ? in_group : none;
    name = name == "anyc" ? "c" : "v";
  }
  if (name == "v" || name == "c") ++at.operand_depth;
  // Parts that all items agree on are what optimisers move out of branches and loops.
  if (name == "v" && roll_.one_in(8)) at.wanted = in_group;
  return apply_rule(name, at);
}

unsigned writer::facts_at(const context& at) const {
  const auto has = [&](need fact) { return (at.facts & fact) != 0; };
  const auto only_if = [](bool holds, need fact) { return holds ? fact : 0U; };
  const bool nests = statements_left_ > 0 && at.depth < deepest_block;
  return at.facts | only_if(at.wanted == none, varying) | only_if(at.wanted != in_group, by_sub_group) |
         only_if(has(sub_groups) && at.control == in_group, whole_group) |
         only_if(has(sub_groups) && at.control != none, whole_sub_group) |
         only_if(at.operand_depth < deepest_operand + (has(roomy) ? 1 : 0), operands) |
         only_if(nests, blocks) | only_if(nests && has(roomy) && at.loop_depth < deepest_loop, loops) |
         only_if(at.loop && at.wanted <= *at.loop, may_break) |
         only_if(at.exit && at.wanted <= *at.exit, may_return);
}

std::string writer::apply_rule(std::string_view symbol, const context& at) {
  const unsigned facts = facts_at(at);
  std::vector<std::string_view> lots;
  for (const auto rules : {expression_rules(), statement_rules()})
    for (const rule& candidate : rules)
      if (candidate.symbol == symbol && (candidate.needs & ~facts) == 0)
        lots.insert(lots.end(), candidate.weight, candidate.text);
  if (lots.empty()) throw std::logic_error(fmt::format("no rule for ${} applies", symbol));
  const std::string_view text = lots[roll_.below(lots.size())];
  return text.find('$') == std::string_view::npos ? std::string(pick_alternative(text, roll_))
                                                  : expand(text, at);
}

// A variable stays the same for its items only if they assign it together.
const variable& writer::pick_variable(const context& at, bool to_assign) {
  std::vector<const variable*> lots;
  for (const variable& known : at.variables)
    if (to_assign ? known.is_assignable && known.level >= at.control : known.level <= at.wanted)
      lots.insert(lots.end(), known.is_assignable ? 2 : 1, &known);
  return *lots[roll_.below(lots.size())];
}

std::string writer::statement(context at) {
  --statements_left_;
  const variable& target = pick_variable(at, true);
  at.target = target.name;
  at.wanted = target.level;
  at.fresh_name = fmt::format("k{}", ++names_);
  return new_line(at) + apply_rule("s", at);
}

std::string writer::block(context at) {
  const std::string end = new_line(at);
  at.control = at.wanted;
  ++at.depth;
  std::string text;
  for (unsigned left = 1 + roll_.below((at.facts & roomy) != 0 ? 2 : 1); left > 0; --left)
    text += statement(at);
  return text + end;
}

std::string writer::item_loop_body(context at) {
  const std::string end = new_line(at);
  at.facts ^= group_scope | one_item;
  at.control = none;
  at.loop.reset();
  at.exit = none;
  ++at.depth;
  for (const char* name : {"at.x", "at.y", "at.rank", "kept"}) at.variables.push_back({name, none});
  const int left_outside = statements_left_ - 2;
  const std::string text = function_body(at, {none}, 1 + int(roll_.below(3)));
  statements_left_ = left_outside;
  return text + new_line(at) + "mix(kept, digest); mix(given.digests[i], kept);" + end;
}

std::string writer::function_body(context& at, const std::vector<agreement>& levels, int statements) {
  std::string text;
  std::string digest = "0";
  if ((at.facts & roomy) != 0 && (at.facts & one_item) != 0) {
    at.wanted = none;
    text += new_line(at) + expand("u32 mine[5] = {$known, $n, $known, 4, $n}, *cursor = mine + 2;", at);
    digest = "*cursor + mine[0] + 3 * mine[1] + 5 * mine[2] + 7 * mine[3] + 9 * mine[4]";
  }
  for (const agreement level : levels) {
    const std::string name = fmt::format("v{}", ++names_);
    context start = at;
    start.wanted = level;
    start.operand_depth = 1;
    text += new_line(at) + expand("auto " + name + " = make<$held>($v);", start);
    at.variables.push_back({name, level, true});
    digest = fmt::format("({}) * 31 + get({})", digest, name);
  }
  for (statements_left_ = statements; statements_left_ > 0;) text += statement(at);
  return text + new_line(at) + "const u32 digest = " + digest + ";";
}

} // namespace fuzz
