#include "compiler/frontend/local_extents.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/RecordLayout.h>

namespace sheaf::compiler {

using namespace clang;

namespace {

using extents = llvm::SmallVector<std::uint64_t, 3>;

bool is_class(QualType type, StringRef name) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record && record->getQualifiedNameAsString() == name;
}

bool only_reads(const Stmt& node, const VarDecl& variable) {
  if (const auto* use = dyn_cast<DeclRefExpr>(&node))
    return use->getDecl() != &variable || use->getType().isConstQualified();
  if (const auto* cast = dyn_cast<ImplicitCastExpr>(&node);
      cast && isa<DeclRefExpr>(cast->getSubExpr()) &&
      (cast->getCastKind() == CK_LValueToRValue || cast->getType().isConstQualified()))
    return true;
  // A copy cannot change the original, and a reference is judged by its uses.
  if (const auto* lambda = dyn_cast<LambdaExpr>(&node))
    for (const LambdaCapture& capture : lambda->captures())
      if (capture.capturesVariable() && capture.getCapturedVar() == &variable)
        return llvm::none_of(lambda->captures(),
                             [&](const auto& other) { return lambda->isInitCapture(&other); }) &&
               (capture.getCaptureKind() == LCK_ByCopy ? !lambda->isMutable()
                                                       : only_reads(*lambda->getBody(), variable));
  return llvm::all_of(node.children(),
                      [&](const Stmt* child) { return !child || only_reads(*child, variable); });
}

// The initialiser of a variable that keeps its first value for life.
const Expr* lasting_value(const ValueDecl* declaration) {
  const auto* variable = dyn_cast<VarDecl>(declaration);
  if (!variable || isa<ParmVarDecl>(variable) || variable->getType()->isReferenceType() ||
      !variable->getInit() || variable->getInit()->isInstantiationDependent())
    return nullptr;
  if (variable->getType().isConstQualified()) return variable->getInit();
  const auto* function = dyn_cast<FunctionDecl>(variable->getDeclContext());
  const bool is_kept = variable->hasLocalStorage() && !variable->isInitCapture() && function &&
                       function->getBody() && only_reads(*function->getBody(), *variable);
  return is_kept ? variable->getInit() : nullptr;
}

// Appends the numbers that a size, a range or a local accessor is made from.
bool find_extents(const Expr* source, const ASTContext& context, extents& found, unsigned depth = 0) {
  constexpr unsigned deepest = 16;
  if (!source || depth > deepest) return false;
  if (source->getType()->isIntegerType())
    if (Expr::EvalResult number; source->EvaluateAsInt(number, context)) {
      found.push_back(number.Val.getInt().getLimitedValue());
      return true;
    }
  const auto descend = [&](const Expr* part) { return find_extents(part, context, found, depth + 1); };
  const Expr* bare = source->IgnoreImplicit()->IgnoreParens();
  // Only a conversion that keeps every valid extent may be skipped.
  if (source->getType()->isIntegerType() &&
      (context.getTypeSize(source->getType()) < 32 || !bare->getType()->isIntegerType()))
    return false;
  if (bare != source) return descend(bare);
  if (const auto* name = dyn_cast<DeclRefExpr>(source)) return descend(lasting_value(name->getDecl()));
  if (const auto* cast = dyn_cast<ExplicitCastExpr>(source)) return descend(cast->getSubExpr());
  const auto* construction = dyn_cast<CXXConstructExpr>(source);
  if (!construction || construction->getNumArgs() == 0) return false;
  if (is_class(source->getType(), "sycl::range")) return llvm::all_of(construction->arguments(), descend);
  return is_class(source->getType(), "sycl::local_accessor") && descend(construction->getArg(0));
}

class closure_walker {
public:
  explicit closure_walker(const ASTContext& context) : context_(context) {}

  // `known` holds the extents of the accessor that the walk is inside, if it is.
  void walk(QualType type, std::uint64_t offset, const extents& known = {}) {
    const CXXRecordDecl* record = type->getAsCXXRecordDecl();
    if (!record || record->isUnion()) return;
    const ASTRecordLayout& layout = context_.getASTRecordLayout(record);
    for (const CXXBaseSpecifier& base : record->bases())
      if (!base.isVirtual())
        walk(base.getType(),
             offset + layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl()).getQuantity(), known);
    for (const FieldDecl* field : record->fields()) {
      const std::uint64_t place =
          offset + layout.getFieldOffset(field->getFieldIndex()) / context_.getCharWidth();
      if (record->isLambda() && is_class(field->getType(), "sycl::local_accessor"))
        walk(field->getType(), place, extents_of(*record->getCapture(field->getFieldIndex())));
      else if (field->getName() == "sizes" && is_class(type, "sycl::detail::local_storage"))
        record_sizes(*field, place, known);
      else
        walk(field->getType(), place, known);
    }
  }

  std::vector<std::uint64_t> take() { return std::move(pairs_); }

private:
  [[nodiscard]] extents extents_of(const LambdaCapture& capture) const {
    extents found;
    const bool is_known =
        capture.capturesVariable() && find_extents(lasting_value(capture.getCapturedVar()), context_, found);
    return is_known ? found : extents();
  }

  // The accessor keeps them by axis, which is last dimension first.
  void record_sizes(const FieldDecl& sizes, std::uint64_t place, const extents& known) {
    if (context_.getAsConstantArrayType(sizes.getType())->getZExtSize() != known.size()) return;
    for (const auto [axis, size] : llvm::enumerate(llvm::reverse(known)))
      pairs_.insert(pairs_.end(), {place + axis * sizeof(std::uint32_t), size});
  }

  const ASTContext& context_;
  std::vector<std::uint64_t> pairs_;
};

} // namespace

std::vector<std::uint64_t> constant_local_extents(const FunctionDecl& entry) {
  closure_walker walker(entry.getASTContext());
  walker.walk(entry.getTemplateSpecializationArgs()->get(2).getAsType(), 0);
  return walker.take();
}

} // namespace sheaf::compiler
