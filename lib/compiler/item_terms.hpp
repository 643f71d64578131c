// Writes an item's addresses and bounds as formulas of its captures and its position.
#pragma once

#include "compiler/ir.hpp"

#include "container/unit.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>

namespace sheaf::compiler {

// The place in the argument block that a load reads, if that is a constant.
std::optional<std::uint64_t> capture_offset(const llvm::Value& value);

// The term for a value that says where an item is, or how large its launch.
std::optional<abi::item_term> position_term(const llvm::Value& value);

// The function must not change while this lives.
class term_writer {
public:
  term_writer(llvm::Function& item, container::item_summary& summary);

  // Adds the terms of an integer or a pointer, and gives the index of the last. Nothing if it depends on
  // anything else, such as memory or a loop.
  std::optional<std::uint32_t> add(llvm::Value* value);

  // Adds the tests with which the item starts, and which end it if they fail. Returns the blocks that an item
  // which passes them all goes through, in order.
  llvm::SmallVector<llvm::BasicBlock*> add_bounds();

  [[nodiscard]] bool has_loop_in(const llvm::BasicBlock& block, unsigned outer_loops) const {
    return loops_.getLoopDepth(&block) > outer_loops;
  }

private:
  std::optional<std::uint32_t> add(const llvm::SCEV* formula);
  std::optional<std::uint32_t> add_new(const llvm::SCEV* formula, std::uint32_t bits);
  std::uint32_t append(const abi::item_term& term);
  bool add_tests(llvm::Value* condition, bool wanted);

  llvm::Function& item_;
  container::item_summary& summary_;
  llvm::TargetLibraryInfoImpl library_;
  llvm::TargetLibraryInfo calls_;
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  llvm::AssumptionCache assumptions_;
  llvm::ScalarEvolution evolution_;
  llvm::DenseMap<const llvm::SCEV*, std::optional<std::uint32_t>> known_;
};

} // namespace sheaf::compiler
