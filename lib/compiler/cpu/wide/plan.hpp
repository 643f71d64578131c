// Which values of a function differ among lanes, and which of its branches become masks.
#pragma once

#include "compiler/cpu/wide/shapes.hpp"

#include <llvm/Analysis/DominanceFrontier.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/RegionInfo.h>
#include <llvm/IR/Dominators.h>

namespace sheaf::compiler::cpu::wide {

// A function is a tree of sections, LLVM's regions: all lanes that enter one leave it for the same block. Its
// steps are the sections directly inside it, and its other blocks. If lanes may part at one of those blocks,
// the section is *masked*, and its steps run one after another, each for the lanes that came to it. Any other
// section keeps its branches, even inside a masked one.
using section = llvm::Region;

struct step {
  llvm::BasicBlock* start;
  const section* inner;   // null for a single block
  const llvm::Loop* loop; // the innermost one that does not lie within the step
};

// For a function that `prepare` has accepted.
class lane_plan {
public:
  lane_plan(llvm::Function& scalar, unsigned width, bool arguments_vary);

  [[nodiscard]] shape shape_of(const llvm::Value& value) const;
  [[nodiscard]] derivation derivation_of(const llvm::Instruction& instruction) const;
  [[nodiscard]] bool is_masked(const section& part) const { return masked_.contains(&part); }
  // Whether lanes may arrive by different edges, or in different rounds of a loop.
  [[nodiscard]] bool mixes_lanes(const llvm::BasicBlock& block) const { return mixing_.contains(&block); }
  // Whether the block may run for only some of the lanes that entered the function.
  [[nodiscard]] bool may_lack_lanes(llvm::BasicBlock& block) const;

  // The first block that every way from this one comes to.
  [[nodiscard]] const llvm::BasicBlock* join_after(const llvm::BasicBlock& block) const {
    return joins_.getNode(&block)->getIDom()->getBlock();
  }

  [[nodiscard]] const section& whole() const { return *sections_.getTopLevelRegion(); }
  // Each comes after all that lead to it, other than round a loop.
  [[nodiscard]] llvm::ArrayRef<step> steps_of(const section& part) const { return steps_.at(&part); }

  llvm::Function& function;
  const unsigned width;
  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;

private:
  void list_steps(llvm::ArrayRef<llvm::BasicBlock*> order);
  bool update(llvm::BasicBlock& block);
  [[nodiscard]] bool arrivals_differ(llvm::BasicBlock& block) const;

  bool arguments_vary_;
  llvm::PostDominatorTree joins_;
  llvm::DominanceFrontier frontiers_;
  llvm::RegionInfo sections_;
  llvm::DenseMap<const section*, llvm::SmallVector<step, 4>> steps_;
  llvm::DenseMap<const llvm::Value*, shape> shapes_;
  llvm::DenseSet<const section*> masked_;
  llvm::DenseSet<const llvm::BasicBlock*> mixing_;
};

} // namespace sheaf::compiler::cpu::wide
