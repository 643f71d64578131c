// Finds what a freshly parsed module says about its device code.
#pragma once

#include "compiler/ir.hpp"

#include <sheaf/closure.hpp>
#include <sheaf/kernel.hpp>

#include <llvm/ADT/SetVector.h>

namespace sheaf::compiler {

// Hashes that the front end takes of a kernel's source. They are zero if the IR came from another front end.
struct kernel_fingerprint {
  std::uint64_t identity = 0;    // of the functor's source, whatever the flags
  std::uint64_t place = 0;       // the same in every parse of this file, unlike a lambda's mangled name
  std::uint64_t instance = 0;    // tells apart the kernels of one place, such as those of a macro
  std::uint64_t layout = 0;      // of the closure's members
  std::uint64_t data_layout = 0; // of the types that those point to
};

// A kernel as one parse has it: what its marker and the front end's annotations say.
struct kernel_site {
  llvm::Function* name;  // an instance of kernel_name, of which only the mangled name matters
  llvm::Function* entry; // calls the user's function object for one item
  abi::kernel_kind kind;
  std::uint32_t dimensions;
  std::uint64_t argument_size, argument_alignment;
  kernel_fingerprint fingerprint;
  std::vector<abi::closure_member> closure{};
  bool has_launch_state = false;
  bool is_looked_up = false; // the file asks for its kernel_id
};

struct annotation_use {
  llvm::StringRef text;
  llvm::SmallVector<std::uint64_t, 3> arguments;
};

// The device code of one parse. Exports and imports are SYCL_EXTERNAL functions, defined here or elsewhere.
struct source_scan {
  const llvm::Module* module = nullptr;
  std::vector<kernel_site> kernels;
  llvm::SetVector<llvm::Function*> exports;
  llvm::SetVector<const llvm::Function*> imports;
  llvm::SetVector<llvm::Function*>
      callables; // marked indirectly_callable; also the thunks that lead to those
  llvm::SetVector<const llvm::GlobalVariable*> device_globals;
  llvm::DenseMap<const llvm::Function*, llvm::SmallVector<annotation_use, 1>> kernel_attributes;
};

// The header's two markers; see <sycl/detail/kernel_entry.hpp>.
inline constexpr llvm::StringLiteral kernel_marker = "__sheaf_kernel";
inline constexpr llvm::StringLiteral kernel_name_marker = "__sheaf_kernel_name";

// Reads the markers and annotations. It also removes Sheaf's annotations, which would keep dead host code
// alive.
source_scan scan_source(llvm::Module& module);

// The kernel's name as its author wrote it.
std::string readable_name(const kernel_site& kernel);

} // namespace sheaf::compiler
