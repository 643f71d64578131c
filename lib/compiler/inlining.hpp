// Decides which functions are inlined into kernels, and which stay calls.
#pragma once

#include "compiler/ir.hpp"

namespace sheaf::compiler {

// A target without barriers of its own cuts a kernel at up to this many, if no call hides one.
inline constexpr std::size_t most_visible_barriers = 512;

// A function with this attribute had to be inlined, but its copies would pass the limit of a kernel's size.
inline constexpr llvm::StringLiteral too_large_to_inline = "sheaf-too-large";

struct inlining_rules {
  bool keeps_calls = true;
  bool heeds_noinline = true;
  std::uint64_t size_limit = 0; // in instructions
};

// No function's copies in one kernel pass a budget, so a kernel grows with the number of its functions and
// not with the number of paths through them. A call means what its inlined body would, except where the body
// needs to be part of the kernel; such a function is always inlined.
class inlining_policy {
public:
  // Call it while the functions have the attributes of their source.
  inlining_policy(llvm::Module& module, llvm::ArrayRef<llvm::Function*> roots, inlining_rules rules);

  // Call it again once calls through pointers have become direct.
  void count_calls(llvm::Module& module, llvm::ArrayRef<llvm::Function*> roots);

  // Call it from the leaves up, for a function whose own callees are settled. It may make that `noinline`.
  void settle(llvm::Function& function) const;

private:
  struct origin {
    std::uint64_t calls = 0; // the most in the functions of any one root
    bool is_noinline = false, is_always_inline = false;
  };

  inlining_rules rules_;
  llvm::DenseMap<const llvm::Function*, origin> origins_;
};

// Whether the policy kept any of the module's functions as a call.
bool has_kept_calls(const llvm::Module& module);

} // namespace sheaf::compiler
