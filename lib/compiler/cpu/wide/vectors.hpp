// Wide values and masks. A scalar becomes a vector, and a struct, array or vector a struct of wide members.
#pragma once

#include "compiler/ir.hpp"

namespace sheaf::compiler::cpu::wide {

llvm::Type* wide_type(llvm::Type* scalar, unsigned width);
// Whether a vector of them lies in memory as an array does.
bool is_plain_element(const llvm::Type* scalar);

// For the other intrinsics the back end would call a library in every lane, running or not.
bool has_vector_form(llvm::Intrinsic::ID operation);

llvm::Value* splat(builder& build, llvm::Value* scalar, unsigned width);
llvm::Value* blend(builder& build, llvm::Value* mask, llvm::Value* chosen, llvm::Value* other);
llvm::Value* lane_of(builder& build, llvm::Value* wide, llvm::Type* scalar, unsigned lane);
llvm::Value* with_lane(builder& build, llvm::Value* wide, llvm::Value* scalar, unsigned lane);

// A mask is a vector of i1 that is never poison.
bool is_full(const llvm::Value* mask);
llvm::Value* mask_bits(builder& build, llvm::Value* mask);
llvm::Value* any_lane(builder& build, llvm::Value* mask);
llvm::Value* all_lanes(builder& build, llvm::Value* mask);

llvm::AllocaInst* new_variable(builder& build, llvm::Type* type);

// Replaces the instruction by code that may have blocks of its own.
void replace_by_blocks(llvm::Instruction& instruction, llvm::function_ref<llvm::Value*(builder&)> write);

// Gives the value of whichever ran, if they give any. The builder must be at the end of an open block.
llvm::Value* usually(builder& build, llvm::Value* condition, llvm::function_ref<llvm::Value*()> usual,
                     llvm::function_ref<llvm::Value*()> rare);

// A wide value on the stack, where a loop can reach each lane.
class lane_array {
public:
  lane_array(builder& build, llvm::Type* scalar, unsigned width);

  void store(llvm::Value* wide) const;
  [[nodiscard]] llvm::Value* load() const;
  void store_lane(llvm::Value* lane, llvm::Value* value) const;
  [[nodiscard]] llvm::Value* load_lane(llvm::Value* lane) const;

private:
  builder* build_;
  llvm::Type* scalar_;
  unsigned width_;
  llvm::Type* stored_ = nullptr; // an integer is made a whole number of bytes
  llvm::AllocaInst* memory_ = nullptr;
  std::vector<lane_array> members_;
};

// Runs `body` in a loop, with the i64 number of each lane of the mask in turn.
void for_each_lane(builder& build, llvm::Value* mask, llvm::function_ref<void(llvm::Value*)> body);

} // namespace sheaf::compiler::cpu::wide
