// Clang emits no launch in a branch that is never taken or a function that is never called. SYCL code uses
// both to define a kernel that it only ever reaches through get_kernel_id.
#pragma once

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/Decl.h>
#include <clang/AST/TypeOrdering.h>
#include <llvm/ADT/DenseSet.h>

namespace sheaf::compiler {

class named_kernels {
public:
  void note(clang::Decl& declaration);
  // Makes `generator` emit each kernel whose id the file asks for.
  void offer(clang::ASTConsumer& generator);

private:
  std::vector<clang::FunctionDecl*> markers_;
  llvm::DenseSet<clang::QualType> looked_up_;
};

} // namespace sheaf::compiler
