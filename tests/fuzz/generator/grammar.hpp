// What random kernels may contain. To test a new optimisation, add rules that make the code it looks for.
//
// In a rule's text, $NAME stands for a random rule of that symbol, or for one of these:
//   $var           the variable that this statement may assign; its $v and $c vary no more than it does
//   $known         any variable or id that varies no more than that
//   $any, $anyc    a value and a condition that may differ from item to item
//   $same          a value that the whole group agrees on
//   $block, $loop  statements under this statement's conditions; in $loop they can read the counter $k
//   $called        statements in a function of their own, which neither break nor return
//   $items         the body of a hierarchical kernel's loop over its items
//   $k             a name that is new to this statement
//   $n, $own       a constant; the index of one of the item's own elements
// A text without $ may list alternatives, separated by |.
#pragma once

#include <span>
#include <string_view>

namespace fuzz {

// What must hold of the place where a rule is used.
enum need : unsigned {
  kernel = 1U << 0,       // not in the helper function
  roomy = 1U << 1,        // not in a kernel that is to stay short
  varying = 1U << 2,      // the result may differ from item to item
  by_sub_group = 1U << 3, // or at least from sub-group to sub-group
  one_item = 1U << 4,     // not at the group scope of a hierarchical kernel
  group_scope = 1U << 5,  // there
  tiles = 1U << 6,        // in a kernel with groups
  sub_groups = 1U << 7,   // in an nd_range kernel
  whole_group = 1U << 8,  // and all its group's items come here together
  whole_sub_group = 1U << 9,
  operands = 1U << 10, // the expression may grow deeper
  blocks = 1U << 11,   // and so may the statement
  loops = 1U << 12,
  may_break = 1U << 13,
  may_return = 1U << 14,
  aliases = 1U << 15, // the pointers are not restrict
  helper = 1U << 16,  // there is a helper function to call
  in_helper = 1U << 17,
  calls = 1U << 18, // `noinline` counts
  private_memory = roomy | varying,
};

struct rule {
  std::string_view symbol;
  unsigned weight;
  unsigned needs;
  std::string_view text;
};

std::span<const rule> expression_rules();
std::span<const rule> statement_rules();

} // namespace fuzz
