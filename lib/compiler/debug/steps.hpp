// The steps that make a debug form, in their order.
#pragma once

#include "compiler/unit_builder.hpp"

#include <sheaf/cpu_debug.hpp>

namespace sheaf::compiler::debug {

// Copies what `roots` reach, with its variables' descriptions and its instrumentation. The copy has metadata
// of its own, within the compile unit of `host`.
llvm::Expected<std::unique_ptr<llvm::Module>>
copy_unoptimised(const source_scan& scan, llvm::ArrayRef<llvm::Function*> roots, llvm::Module& host);

// Tells the plugin of the variables at work-group scope, and of the accesses and calls that it must see.
void add_watches(llvm::Module& module, llvm::ArrayRef<llvm::Function*> roots, const container::part& part,
                 const options& settings);

// Turns builtins and hooks into calls of the plugin's services.
void lower_to_services(llvm::Module& module, llvm::ArrayRef<llvm::Function*> kernels,
                       const container::part& part, llvm::Module& host, const built_unit& built);
std::string service_name(llvm::StringRef service);

// What host code can reach only through the image: it gets an array of their addresses, functions first.
struct environment {
  std::vector<std::string> functions, variables;
  llvm::Function* bind = nullptr; // takes that array, for the calling thread
};
// Leaves only such declarations as the program's libraries define.
environment close_over_environment(llvm::Module& module, const container::part& part);

// These two write the image's side. The table holds `bind`, and then a debug_kernel for each kernel or the
// debug form of each export.
llvm::Error add_entry_image(llvm::Module& lifted, container::part& part, const environment& needs,
                            llvm::StringRef table);
void divert_exports(llvm::Module& lifted, const container::part& part, const environment& needs,
                    llvm::StringRef table);

inline bool is_hierarchical(const container::kernel& kernel) {
  return llvm::StringRef(kernel.symbol).contains("17hierarchical_bodyI");
}

inline llvm::GlobalVariable* add_constant(llvm::Module& module, llvm::Constant* value) {
  return new llvm::GlobalVariable(module, value->getType(), true, llvm::GlobalValue::PrivateLinkage, value,
                                  "sheaf.debug");
}

} // namespace sheaf::compiler::debug
