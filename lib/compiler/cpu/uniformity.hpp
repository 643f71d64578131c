// Which values and blocks of a kernel are the same for all items of a work-group.
#pragma once

#include "compiler/ir.hpp"

namespace sheaf::compiler::cpu {

// Errs towards "varies". Holds for programs without data races: a plain load from one address gives
// every item the same value, unless items may have waited for each other since the last group barrier.
class uniformity {
public:
  using block_set = llvm::SmallPtrSet<const llvm::BasicBlock*, 8>;

  // Once the kernel is cut, the blocks that began with a group barrier stand in for those barriers.
  explicit uniformity(llvm::Function& kernel, const block_set& after_group_barriers = {});

  [[nodiscard]] bool varies(const llvm::Value& value) const { return varying_.contains(&value); }
  // Whether some items may run the block, or run it more often, than others.
  [[nodiscard]] bool diverges(const llvm::BasicBlock& block) const { return divergent_.contains(&block); }

private:
  llvm::DenseSet<const llvm::Value*> varying_;
  llvm::DenseSet<const llvm::BasicBlock*> divergent_;
};

} // namespace sheaf::compiler::cpu
