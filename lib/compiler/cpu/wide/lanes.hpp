// The calls by which scalar code speaks of the lanes that it will have once it is widened.
#pragma once

#include "compiler/ir.hpp"

namespace sheaf::compiler::cpu::wide {

// i64 (): the caller's lane.
inline constexpr llvm::StringLiteral lane_query = "__sheaf_cpu_lane";

// Code with one of these three has no scalar form: its lanes are a row of sub-groups.
// i32 (i32 value, i64 source): that lane's value, or 0 if it is not here.
inline constexpr llvm::StringLiteral lane_read = "__sheaf_cpu_lane_read";
// i32 (i1): a bit for each lane that is here and votes true.
inline constexpr llvm::StringLiteral lane_vote = "__sheaf_cpu_lane_vote";
// void (): lanes run in step, so this only keeps scalar optimisations from moving accesses across it.
inline constexpr llvm::StringLiteral lanes_meet = "__sheaf_cpu_lanes_meet";

inline bool joins_lanes(const llvm::Instruction& instruction) {
  return llvm::is_contained({lane_read, lane_vote, lanes_meet}, callee_name(instruction));
}

// i1 (): whether the image's x86-64 level runs widened code.
inline constexpr llvm::StringLiteral vectors_query = "__sheaf_cpu_has_vectors";

} // namespace sheaf::compiler::cpu::wide
