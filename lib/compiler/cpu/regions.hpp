// Cuts a kernel at its barriers, and finds the values that items carry across them.
#pragma once

#include "compiler/cpu/lower.hpp"
#include "compiler/cpu/uniformity.hpp"

#include <llvm/ADT/SetVector.h>

namespace sheaf::compiler::cpu {

// A value that is computed before some barrier and used after it. Inside regions it is read and
// written through `slot`.
struct carried_value {
  llvm::AllocaInst* slot;
  // Where a value that varies is kept, in bytes an item; see private_array. A uniform one is kept once.
  std::optional<std::uint64_t> private_offset;
};

// What runs from the kernel's start, or from a barrier, up to the next barriers. Regions may overlap.
struct region {
  llvm::BasicBlock* start;
  barrier_kind follows; // the kernel starts as if after a group barrier
  llvm::SmallSetVector<llvm::BasicBlock*, 8> blocks;
  llvm::SmallVector<std::size_t> live_values; // at its start; indices into cut_kernel::values
};

struct cut_kernel {
  std::vector<region> regions; // the first starts the kernel
  std::vector<carried_value> values;
  llvm::DenseMap<const llvm::BasicBlock*, std::size_t> region_starting_at;
  std::uint64_t private_memory = 0; // bytes an item
};

// The barriers are removed: each becomes a jump to the start of a region. Where items may be in different
// regions, as they are if a barrier `diverges`, each keeps even the uniform values for itself.
cut_kernel cut_at_barriers(llvm::Function& kernel, bool diverges);

// How a value is stored for each item; vectors cannot hold single bits.
llvm::Type* stored_type(llvm::Type* type);
// Private memory is one array for each value, so that neighbouring items have neighbouring elements.
llvm::Value* private_array(builder& build, std::uint64_t offset);

} // namespace sheaf::compiler::cpu
