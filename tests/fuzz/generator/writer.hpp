// Expands the grammar, and keeps track of which items agree on a value or reach a statement together.
#pragma once

#include "fuzz/generator/dice.hpp"
#include "fuzz/generator/grammar.hpp"

#include <optional>
#include <string>
#include <vector>

namespace fuzz {

// Among which items something is the same; from the most to the fewest.
enum class agreement { in_group, in_sub_group, none };

struct variable {
  std::string name;
  agreement level;
  bool is_assignable = false; // those can have any type; the others are u32
};

struct context {
  unsigned facts = 0; // the needs that hold throughout this function
  std::vector<variable> variables;
  agreement control = agreement::in_group; // who comes here together
  agreement wanted = agreement::in_group;  // who must agree on the expression being written
  std::optional<agreement> loop, exit;     // who must break or return together, if any may
  int depth = 0, loop_depth = 0, operand_depth = 0;
  std::string target, fresh_name; // $var and $k
};

class writer {
public:
  writer(dice& roll, unsigned stride) : roll_(roll), stride_(stride) {}

  std::string expand(std::string_view text, const context& at);
  // Declares a variable for each of `levels`, writes about `statements` statements, and sums up all that
  // they computed in `digest`. Returns the text, and leaves the new variables in `at`.
  std::string function_body(context& at, const std::vector<agreement>& levels, int statements);

private:
  std::string placeholder(std::string_view name, context at);
  std::string apply_rule(std::string_view symbol, const context& at);
  std::string statement(context at);
  std::string block(context at);
  std::string item_loop_body(context at);
  const variable& pick_variable(const context& at, bool to_assign);
  [[nodiscard]] unsigned facts_at(const context& at) const;

  dice& roll_;
  unsigned stride_;
  int statements_left_ = 0, names_ = 0;
};

} // namespace fuzz
