// Writes the wide form of each instruction, for the lanes of the present block.
#pragma once

#include "compiler/cpu/wide/values.hpp"

namespace sheaf::compiler::cpu::wide {

// How an instruction that is not uniform gets its lanes.
enum class method : std::uint8_t {
  vector,    // by the same operation on vectors
  members,   // it only moves members of a struct, array or vector
  access,    // by a vector load or store, a gather or a scatter
  exchange,  // it is one of the calls that join lanes
  wide_call, // by the callee's own wide form
  unrolled,  // by a copy for each lane, if all are running
  lane_loop, // by a loop over the running lanes
};
method method_for(llvm::Instruction& instruction);

// For any instruction but a phi or a terminator.
void write_instruction(value_table& values, llvm::Instruction& instruction);

// The parts of that.
forms write_base_and_flag(value_table& values, llvm::Instruction& instruction);
llvm::Value* write_vector_operation(value_table& values, llvm::Instruction& instruction,
                                    llvm::function_ref<llvm::Value*(llvm::Value*)> lanes_of);
llvm::Value* write_access(value_table& values, llvm::Instruction& access);
forms write_exchange(value_table& values, llvm::CallInst& call);

// Inserts a copy whose operands `map` has replaced, without what it says of scopes and loops.
llvm::Instruction* insert_copy(builder& build, const llvm::Instruction& instruction,
                               llvm::function_ref<llvm::Value*(llvm::Value*)> map);

} // namespace sheaf::compiler::cpu::wide
