// Under `if (local_id < half)` or `if (leader)`, the rest of a row has nothing to do and need not be visited.
#pragma once

#include "compiler/cpu/wide/plan.hpp"

namespace sheaf::compiler::cpu::wide {

// Only an item for which `id` `order` `limit` holds can take the branch's way to any work. The id is the
// item's x, and the limit is the same for the whole row.
struct id_guard {
  llvm::Value* id;
  llvm::CmpInst::Predicate order;
  llvm::Value* limit;
};
using id_guards = llvm::SmallDenseMap<const llvm::BasicBlock*, id_guard>;

// Empty unless an item that passes no guard does nothing but repeat stores that each item makes alike. Once
// one has passed none, neither will any later one: it meets the same guards, with a larger x. That x must be
// a local id, so that it never wraps.
id_guards find_id_guards(const lane_plan& plan, const llvm::Value& x);

} // namespace sheaf::compiler::cpu::wide
