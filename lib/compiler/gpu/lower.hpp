// The steps that the targets for GPUs have in common.
#pragma once

#include "compiler/builtins.hpp"
#include "compiler/pipeline.hpp"
#include "container/unit.hpp"

namespace sheaf::compiler::gpu {

// LLVM's back ends for GPUs agree on these.
enum address_space : unsigned { generic_space = 0, global_space = 1, shared_space = 3 };

using point = std::array<llvm::Value*, abi::axes>;

// The most items in a work-group of a kernel that is not over a plain range.
std::uint64_t largest_group(const container::kernel& kernel);
// Loads a field of the `abi::cuda_range` at `range`.
llvm::Value* range_field(builder& build, llvm::Value* range, std::size_t offset, llvm::Type* type);
// The index of a range kernel's block in each dimension. It is the hardware's `block`, unless the launch has
// folded all blocks into one line.
point unfold_block(builder& build, llvm::Value* range, unsigned dimensions, point block,
                   llvm::function_ref<llvm::Value*()> place_in_line);

// A part of a sub-group needs no instructions of its own where lanes are hardware.
void treat_parts_as_sub_groups(llvm::Module& module);

// What a back end calls the scopes below the system's.
struct scope_names {
  llvm::StringLiteral work_group, device;
};
// The builtins `scoped` and `read_only` describe the accesses through the pointer that they return. This
// moves that onto the accesses, and removes the calls. Fences get their scopes too.
void lower_access_markers(llvm::Module& module, scope_names scopes);

// The arguments name the intrinsics that test a generic pointer.
void lower_space_queries(llvm::Module& module, llvm::StringRef is_local, llvm::StringRef is_private);

// Group-local memory becomes variables, which the back end lays out.
void lower_local_memory(llvm::Module& module);
llvm::GlobalVariable* launch_local_memory(llvm::Module& module);
// What those variables take at most, for the calls of `static_local_memory` or `collective_memory` in a
// function.
std::uint64_t declared_local_memory(llvm::Function& function, llvm::StringRef builtin);

// A scalar call with the parameters that C gives the function. Nothing in it has half precision.
struct maths_call {
  llvm::StringRef name; // of the double version
  bool is_double, is_approximate;
  llvm::Type* result;
  llvm::SmallVector<llvm::Value*> arguments;
};
using maths_library = llvm::function_ref<llvm::Value*(builder&, const maths_call&)>;
bool is_portable_maths(const llvm::Function& function);
bool needs_maths_library(llvm::Module& module);
// Hands `library` each call of libm, and what no GPU has an instruction for.
void lower_maths_calls(llvm::Module& module, maths_library library);

// Clang has already picked the left product of a * b + c * d. Undoing that leaves the choice to the optimiser
// and the back end, as nvcc does, so that a port rounds as its CUDA original did.
void allow_fusion(llvm::Module& module);
void allow_fast_math(llvm::Module& module);

// Finds the address spaces of generic pointers, around a fault of LLVM's pass. What passes through a call of
// `generic_cover` stays generic, and the calls are removed.
inline constexpr llvm::StringLiteral generic_cover = "__sheaf_generic";
void infer_spaces(llvm::Module& module, llvm::TargetMachine& machine);

// Gives each loop a single entry, and returns the blocks that this adds.
llvm::SmallVector<llvm::BasicBlock*> merge_loop_entries(llvm::Module& module, llvm::TargetMachine& machine);

// Writes out conversions between integers of over 64 bits and floating point, for which a back end may want a
// library.
void convert_wide_integers(llvm::Module& module);

} // namespace sheaf::compiler::gpu
