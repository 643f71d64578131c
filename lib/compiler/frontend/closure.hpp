// The one walk over a kernel's function object. Its layout, checks and constants all start from this tree.
#pragma once

#include <sheaf/closure.hpp>

#include <clang/AST/DeclCXX.h>

namespace sheaf::compiler {

struct closure_part {
  clang::QualType type;
  const clang::FieldDecl* field; // null for the function object and for an array's element
  std::uint64_t offset, size;    // in the argument block
  abi::member_kind kind;
  // A class's fields, after those of its bases; or an array's first element. Accessors have none.
  std::vector<closure_part> parts;

  // Null unless the part is a lambda's capture.
  [[nodiscard]] const clang::LambdaCapture* capture() const;
};

closure_part layout_of(clang::QualType type, const clang::ASTContext& context);
// `entry` is an instance of group_kernel or range_kernel. Its argument block starts with the function object.
closure_part closure_of(const clang::FunctionDecl& entry);

// The arguments of annotation::closure.
std::vector<std::uint64_t> describe_closure(const clang::FunctionDecl& entry, const closure_part& closure);

} // namespace sheaf::compiler
