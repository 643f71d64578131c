// What stands for each value of the scalar function in the wide one.
#pragma once

#include "compiler/cpu/wide/plan.hpp"
#include "compiler/cpu/wide/vectors.hpp"

namespace sheaf::compiler::cpu::wide {

// A linear value has a base, a varying one its lanes, and a likely one both and a flag.
struct forms {
  llvm::Value* base = nullptr;
  llvm::Value* flag = nullptr;
  llvm::Value* lanes = nullptr;
};

// Blocks that no lane runs are skipped, so values pass between blocks through variables, as do phis.
class value_table {
public:
  value_table(const lane_plan& plan, builder& build) : plan(plan), build(build) {}

  // Call it at the start of each block's code. It defines the block's phis.
  void enter(llvm::BasicBlock& block, llvm::Value* running);
  void define(const llvm::Value& scalar, const forms& made) { forms_[&scalar] = made; }
  // Gives the phis of `next` their values for the lanes that go there from the present block.
  void leave_for(const llvm::BasicBlock& next, llvm::Value* going);

  llvm::Value* base(llvm::Value* scalar);
  llvm::Value* flag(llvm::Value* scalar);
  llvm::Value* lanes(llvm::Value* scalar);
  llvm::Value* spread(llvm::Value* first, std::int64_t stride);

  const lane_plan& plan;
  builder& build;
  llvm::Value* mask = nullptr; // the lanes that run the present block

private:
  llvm::Value* reach(const llvm::Value& scalar, llvm::Value* made);
  llvm::AllocaInst* variable_of_block(const llvm::BasicBlock& home, llvm::Type* type, bool outlives_round);
  forms variables_of(const llvm::PHINode& phi);

  const llvm::BasicBlock* block_ = nullptr;
  llvm::DenseMap<const llvm::Value*, forms> forms_;
  llvm::DenseMap<const llvm::PHINode*, forms> phi_variables_;
  llvm::DenseMap<const llvm::Value*, llvm::AllocaInst*> carriers_;
  llvm::DenseMap<const llvm::Loop*, llvm::BasicBlock*> round_starts_;
};

} // namespace sheaf::compiler::cpu::wide
