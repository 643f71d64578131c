// Runs several work-items as the lanes of vectors, through their loops and branches.
//
// Items are independent between barriers, so any interleaving of their steps is allowed, and running in step
// is one. That fails only if one item waits for another, which `prepare` rules out. Each lane makes the
// operations of the scalar code, in their order, so results have the same bits.
#pragma once

#include "compiler/ir.hpp"

namespace sheaf::compiler::cpu::wide {

struct item_row {
  unsigned x_parameter;  // it counts up from one item to the next; all others stay
  bool counts_local_ids; // from zero to a group's size
  std::uint64_t most_items;
  bool is_side_of_tile; // so perhaps as short as 8
};

struct wide_item {
  llvm::Function* code; // called as the item's function is, with the first x of `width` items; it may return
                        // whether later ones have anything to do
  unsigned width;
};

// Gives nothing if the item cannot be widened, or would gain nothing. One that joins lanes gets a whole row
// of them.
std::optional<wide_item> widen_item(llvm::Function& item, const item_row& row);

// For a function that touches no memory. The wide form takes vectors and then a mask. Null if there is none.
llvm::Function* wide_form_of(llvm::Function& pure, unsigned width);

// Runs whole vectors of items from x = `begin` on, where the level has vectors. Returns the first x that is
// left.
llvm::Value* write_wide_loop(builder& build, const wide_item& item, llvm::Value* begin, llvm::Value* end,
                             llvm::function_ref<llvm::SmallVector<llvm::Value*>(llvm::Value*)> arguments_at);
llvm::Value* level_has_vectors(builder& build);

} // namespace sheaf::compiler::cpu::wide
