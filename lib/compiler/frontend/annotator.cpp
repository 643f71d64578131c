#include "compiler/frontend/annotator.hpp"

#include "compiler/annotations.hpp"
#include "compiler/frontend/fingerprint.hpp"
#include "compiler/frontend/function_properties.hpp"
#include "compiler/frontend/local_extents.hpp"

#include <sheaf/kernel.hpp>

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>

namespace sheaf::compiler {

using namespace clang;

namespace {

void annotate(Decl& declaration, StringRef text, ArrayRef<std::uint64_t> values = {}) {
  ASTContext& context = declaration.getASTContext();
  SmallVector<Expr*> arguments;
  for (const std::uint64_t value : values) {
    const llvm::APSInt number(llvm::APInt(64, value));
    arguments.push_back(ConstantExpr::Create(
        context, IntegerLiteral::Create(context, number, context.UnsignedLongLongTy, {}), APValue(number)));
  }
  declaration.addAttr(AnnotateAttr::CreateImplicit(context, text, arguments.data(), arguments.size(),
                                                   declaration.getSourceRange()));
}

bool is_named(const NamedDecl* declaration, StringRef scope, StringRef name) {
  return declaration && declaration->getIdentifier() && declaration->getName() == name &&
         declaration->getQualifiedNameAsString() == (scope + name).str();
}

void annotate_entry(FunctionDecl& entry) {
  const closure_part closure = closure_of(entry);
  annotate(entry, annotation::kernel, fingerprint_of(entry, closure));
  if (closure.size > abi::max_argument_size) return; // the pass refuses it
  annotate(entry, annotation::closure, describe_closure(entry, closure));
  if (const std::vector<std::uint64_t> pairs = constant_local_extents(closure); !pairs.empty())
    annotate(entry, annotation::constant_arguments, pairs);
}

} // namespace

bool is_instance_of(const FunctionDecl& function, StringRef name) {
  return function.getTemplateSpecializationArgs() && is_named(&function, "sycl::detail::", name);
}

bool has_annotation(const Decl& declaration, StringRef text) {
  return llvm::any_of(declaration.specific_attrs<AnnotateAttr>(),
                      [&](const AnnotateAttr* mark) { return mark->getAnnotation() == text; });
}

void annotate_device_code(Decl& declaration, std::vector<const FunctionDecl*>& entries) {
  // After an error, classes may have no layout.
  if (declaration.getASTContext().getDiagnostics().hasUncompilableErrorOccurred()) return;
  if (auto* function = dyn_cast<FunctionDecl>(&declaration)) {
    // One from a precompiled header was annotated and checked when that was built.
    if ((!is_instance_of(*function, "group_kernel") && !is_instance_of(*function, "range_kernel")) ||
        has_annotation(*function, annotation::kernel))
      return;
    annotate_entry(*function);
    entries.push_back(function);
  } else if (const auto* variable = dyn_cast<VarDecl>(&declaration)) {
    const QualType type = variable->getASTContext().getBaseElementType(variable->getType());
    if (!type.isConstQualified() &&
        is_named(type->getAsCXXRecordDecl(), "sycl::ext::oneapi::experimental::", "device_global"))
      annotate(declaration, annotation::device_global);
  } else if (isa<NamespaceDecl, LinkageSpecDecl, ExportDecl, CXXRecordDecl>(declaration)) {
    for (Decl* member : cast<DeclContext>(declaration).noload_decls()) annotate_device_code(*member, entries);
  }
}

bool is_device_root(const FunctionDecl& function) {
  return is_instance_of(function, "slot_of_entry") || has_annotation(function, annotation::external) ||
         find_property(function, abi::function_property::indirectly_callable);
}

} // namespace sheaf::compiler
