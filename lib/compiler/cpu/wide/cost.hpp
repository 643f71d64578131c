// Estimates whether widening pays.
#pragma once

#include "compiler/cpu/wide/plan.hpp"

namespace sheaf::compiler::cpu::wide {

// In about thirds of a cycle, for one call's lanes, with a loop taken to run a few rounds.
struct estimate {
  double scalar = 0;
  double wide = 0;
  double by_lanes = 0;                          // the part of `wide` that handles one lane at a time
  const llvm::Instruction* costliest = nullptr; // in the wide form
  bool suits_loop_vectoriser = true;            // LLVM's will do as well, with less code
};

estimate estimate_cost(lane_plan& plan);

} // namespace sheaf::compiler::cpu::wide
