// Keeps faults of LLVM 22.1's loop vectoriser out of kernels.
#pragma once

#include <llvm/IR/PassManager.h>

namespace sheaf::compiler {

// If a division stands under a condition, and the address of a vector access is computed from it, the
// vectoriser divides only when the first lane's condition holds. The other lanes then use poison. So just
// before it runs, such a division leaves the loop, or else its result is hidden from the address analysis.
struct guarded_divisions_pass : llvm::PassInfoMixin<guarded_divisions_pass> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);
};

// The vectoriser joins accesses such as a[2 * i] and a[2 * i + 1] into one, moving them past what stands
// between. In a loop that is marked parallel it does not check that this is safe within one item. So a loop
// in which it may not be loses the mark, and its pointers are compared at run time.
struct interleaving_hazards_pass : llvm::PassInfoMixin<interleaving_hazards_pass> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);
};

} // namespace sheaf::compiler
