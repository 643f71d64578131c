#include "compiler/frontend/local_extents.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>

namespace sheaf::compiler {

using namespace clang;

namespace {

using extents = llvm::SmallVector<std::uint64_t, 3>;

bool is_class(QualType type, StringRef name) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record && record->getQualifiedNameAsString() == name;
}

// Proves that a local variable has its first value where `reader` sees it. Whatever gives out its address may
// change it, even as a pointer to const. So the only uses allowed are loads, copies and SYCL's own functions.
class unchanged_variable {
public:
  unchanged_variable(const VarDecl& variable, const DeclContext& reader)
      : variable_(variable), reader_(reader) {}

  [[nodiscard]] bool holds_in(const Stmt* node) const {
    if (!node) return true;
    if (const auto* use = dyn_cast<DeclRefExpr>(node)) return use->getDecl() != &variable_;
    if (const auto* cast = dyn_cast<ImplicitCastExpr>(node);
        cast && cast->getCastKind() == CK_LValueToRValue && is_variable(cast->getSubExpr()))
      return true;
    if (const auto* lambda = dyn_cast<LambdaExpr>(node)) return holds_in_lambda(*lambda);
    const bool only_looks = is_sycl_query(*node);
    return llvm::all_of(node->children(), [&](const Stmt* child) {
      const auto* operand = dyn_cast_or_null<Expr>(child);
      return (only_looks && operand && operand->getType().isConstQualified() && is_variable(operand)) ||
             holds_in(child);
    });
  }

private:
  [[nodiscard]] bool is_variable(const Expr* expression) const {
    const auto* use = dyn_cast<DeclRefExpr>(expression->IgnoreParenImpCasts());
    return use && use->getDecl() == &variable_;
  }

  // A function of SYCL that keeps no reference to a const operand, and returns none.
  static bool is_sycl_query(const Stmt& node) {
    const NamedDecl* callee = nullptr;
    if (const auto* construction = dyn_cast<CXXConstructExpr>(&node))
      callee = construction->getConstructor();
    else if (const auto* call = dyn_cast<CallExpr>(&node); call && call->isPRValue())
      callee = call->getDirectCallee();
    else if (const auto* member = dyn_cast<MemberExpr>(&node);
             member && isa<CXXMethodDecl>(member->getMemberDecl()))
      callee = member->getMemberDecl();
    return callee && StringRef(callee->getQualifiedNameAsString()).starts_with("sycl::");
  }

  // A lambda's own copy matters only if the reader is inside that lambda.
  [[nodiscard]] bool holds_in_lambda(const LambdaExpr& lambda) const {
    bool body_matters = true;
    for (const auto& [capture, source] : llvm::zip(lambda.captures(), lambda.capture_inits())) {
      if (!capture.capturesVariable() || capture.getCapturedVar() != &variable_) {
        if (!holds_in(source)) return false;
      } else if (capture.getCaptureKind() == LCK_ByCopy) {
        body_matters = lambda.getLambdaClass()->Encloses(&reader_);
      }
    }
    return !body_matters || holds_in(lambda.getBody());
  }

  const VarDecl& variable_;
  const DeclContext& reader_;
};

// The initialiser of a variable, if `reader` is sure to see that value.
const Expr* lasting_value(const ValueDecl* declaration, const DeclContext& reader) {
  const auto* variable = dyn_cast<VarDecl>(declaration);
  if (!variable || isa<ParmVarDecl>(variable) || variable->getType()->isReferenceType() ||
      !variable->getInit() || variable->getInit()->isInstantiationDependent())
    return nullptr;
  if (variable->getType().isConstQualified()) return variable->getInit();
  const auto* function = dyn_cast<FunctionDecl>(variable->getDeclContext());
  const bool is_kept = variable->hasLocalStorage() && !variable->isInitCapture() && function &&
                       function->getBody() &&
                       unchanged_variable(*variable, reader).holds_in(function->getBody());
  return is_kept ? variable->getInit() : nullptr;
}

// Appends the numbers that a size, a range or a local accessor is made from.
bool find_extents(const Expr* source, const DeclContext& reader, extents& found, unsigned depth = 0) {
  const ASTContext& context = reader.getParentASTContext();
  constexpr unsigned deepest = 16;
  if (!source || depth > deepest) return false;
  if (source->getType()->isIntegerType())
    if (Expr::EvalResult number; source->EvaluateAsInt(number, context)) {
      found.push_back(number.Val.getInt().getLimitedValue());
      return true;
    }
  const auto descend = [&](const Expr* part) { return find_extents(part, reader, found, depth + 1); };
  const Expr* bare = source->IgnoreImplicit()->IgnoreParens();
  // Only a conversion that keeps every valid extent may be skipped.
  if (source->getType()->isIntegerType() &&
      (context.getTypeSize(source->getType()) < 32 || !bare->getType()->isIntegerType()))
    return false;
  if (bare != source) return descend(bare);
  if (const auto* name = dyn_cast<DeclRefExpr>(source))
    return descend(lasting_value(name->getDecl(), reader));
  if (const auto* cast = dyn_cast<ExplicitCastExpr>(source)) return descend(cast->getSubExpr());
  const auto* construction = dyn_cast<CXXConstructExpr>(source);
  if (!construction || construction->getNumArgs() == 0) return false;
  if (is_class(source->getType(), "sycl::range")) return llvm::all_of(construction->arguments(), descend);
  return is_class(source->getType(), "sycl::local_accessor") && descend(construction->getArg(0));
}

void append_constant_extents(const closure_part& part, std::vector<std::uint64_t>& pairs) {
  if (part.kind == abi::member_kind::structure)
    for (const closure_part& inner : part.parts) append_constant_extents(inner, pairs);
  const LambdaCapture* capture = part.capture();
  if (part.kind != abi::member_kind::local_accessor || !capture || !capture->capturesVariable()) return;

  // Every variable on the way is in scope where the lambda is written, so that place stands for all readers.
  const DeclContext& reader = *part.field->getParent()->getDeclContext();
  extents found;
  if (!find_extents(lasting_value(capture->getCapturedVar(), reader), reader, found) ||
      abi::local_extents_offset + found.size() * sizeof(std::uint32_t) != part.size)
    return;
  // The accessor keeps them by axis, which is last dimension first.
  for (const auto [axis, size] : llvm::enumerate(llvm::reverse(found)))
    pairs.insert(pairs.end(), {part.offset + abi::local_extents_offset + axis * sizeof(std::uint32_t), size});
}

} // namespace

std::vector<std::uint64_t> constant_local_extents(const closure_part& closure) {
  std::vector<std::uint64_t> pairs;
  append_constant_extents(closure, pairs);
  return pairs;
}

} // namespace sheaf::compiler
