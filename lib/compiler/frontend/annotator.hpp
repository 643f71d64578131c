// Passes on to the IR what only the source shows, as annotations on declarations.
#pragma once

#include <clang/AST/Decl.h>

namespace sheaf::compiler {

// Of a template in <sycl/detail/kernel_entry.hpp>.
bool is_instance_of(const clang::FunctionDecl& function, llvm::StringRef name);

bool has_annotation(const clang::Decl& declaration, llvm::StringRef text);

// Annotates the declaration and those within it, and adds the kernels' entries among them to `entries`.
void annotate_device_code(clang::Decl& declaration, std::vector<const clang::FunctionDecl*>& entries);

// Whether the function holds a kernel's marker, or is exported to other files' kernels.
bool is_device_root(const clang::FunctionDecl& function);

} // namespace sheaf::compiler
