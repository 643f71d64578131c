// A fragment is one item of a kernel as PTX with holes, which the plugin pastes into fused kernels. Its form
// is in <sheaf/cuda_kernel.hpp>.
#pragma once

#include "compiler/item_body.hpp"

namespace sheaf::compiler::cuda {

class fragment_set {
public:
  // Adds a function to the module for each kernel that may be fused. Call it while builtins are calls.
  fragment_set(llvm::Module& module, const container::part& part, llvm::TargetMachine& machine);

  // Takes those functions out of the finished module. Gives a summary for each kernel.
  llvm::Expected<std::vector<container::item_summary>> extract() &&;

private:
  llvm::Error generate(llvm::ArrayRef<std::size_t> kernels);

  llvm::Module& module_;
  llvm::TargetMachine& machine_;
  std::vector<container::item_summary> summaries_;
  std::vector<std::string> functions_; // by kernel; empty for those without a fragment
};

} // namespace sheaf::compiler::cuda
