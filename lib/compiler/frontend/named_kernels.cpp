#include "compiler/frontend/named_kernels.hpp"

#include "compiler/frontend/annotator.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>

namespace sheaf::compiler {

using namespace clang;

namespace {

QualType kernel_name_of(const FunctionDecl& instance) {
  return instance.getTemplateSpecializationArgs()->get(0).getAsType().getCanonicalType();
}

} // namespace

void named_kernels::note(Decl& declaration) {
  auto* function = dyn_cast<FunctionDecl>(&declaration);
  if (!function) return;
  if (is_instance_of(*function, "slot_of_name")) looked_up_.insert(kernel_name_of(*function));
  if (is_instance_of(*function, "slot_of_entry")) markers_.push_back(function);
}

void named_kernels::offer(ASTConsumer& generator) {
  for (FunctionDecl* marker : std::exchange(markers_, {})) {
    if (!looked_up_.contains(kernel_name_of(*marker))) continue;
    marker->addAttr(UsedAttr::CreateImplicit(marker->getASTContext()));
    generator.HandleTopLevelDecl(DeclGroupRef(marker));
  }
}

} // namespace sheaf::compiler
