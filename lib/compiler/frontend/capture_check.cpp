#include "compiler/frontend/capture_check.hpp"

#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/Version.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Sema.h>

namespace sheaf::compiler {

using namespace clang;

namespace {

template <class Found> Found* member_named(const DeclContext* scope, ASTContext& context, StringRef name) {
  return scope ? scope->lookup(&context.Idents.get(name)).find_first<Found>() : nullptr;
}

// Whether copying or destroying the class does anything besides copying or destroying its members.
bool has_own_copy_semantics(const CXXRecordDecl& record) {
  return record.isDynamicClass() ||
         llvm::any_of(record.methods(),
                      [](const CXXMethodDecl* method) {
                        const auto* constructor = dyn_cast<CXXConstructorDecl>(method);
                        return method->isUserProvided() &&
                               (isa<CXXDestructorDecl>(method) ||
                                (constructor && constructor->isCopyOrMoveConstructor()) ||
                                method->isCopyAssignmentOperator() || method->isMoveAssignmentOperator());
                      }) ||
         llvm::any_of(record.bases(), [](const CXXBaseSpecifier& base) {
           return has_own_copy_semantics(*base.getType()->getAsCXXRecordDecl());
         });
}

// The types that a std::array, optional, pair, tuple or variant holds by value.
std::optional<SmallVector<QualType>> types_held_by(const CXXRecordDecl& record) {
  const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(&record);
  if (!instance || !record.isInStdNamespace() ||
      !llvm::is_contained<StringRef>({"array", "optional", "pair", "tuple", "variant"}, record.getName()))
    return std::nullopt;
  SmallVector<QualType> held;
  for (const TemplateArgument& argument : instance->getTemplateArgs().asArray())
    for (const TemplateArgument& each :
         argument.getKind() == TemplateArgument::Pack ? argument.getPackAsArray() : ArrayRef(argument))
      if (each.getKind() == TemplateArgument::Type) held.push_back(each.getAsType());
  return held;
}

bool is_standard(const Decl& declaration) {
  for (const DeclContext* scope = declaration.getDeclContext(); scope; scope = scope->getParent())
    if (scope->isStdNamespace()) return true;
  return false;
}

} // namespace

capture_check::capture_check(Sema& sema, const options& settings) : sema_(sema) {
  const DiagnosticsEngine& diagnostics = sema.getDiagnostics();
  warning_level_ = severity_of(capture_warning,
                               diagnostics.getIgnoreAllWarnings()  ? severity::ignored
                               : diagnostics.getWarningsAsErrors() ? severity::error
                                                                   : severity::warning,
                               settings);
}

void capture_check::check(const closure_part& closure) {
  const CXXRecordDecl* functor = closure.type->getAsCXXRecordDecl();
  if (!functor) return;
  if (!functor->isTriviallyCopyable() && is_declared_copyable(closure.type)) return;
  if (closure.kind != abi::member_kind::structure || owns_memory(closure.type))
    return check_part(closure, functor->getLocation(), "its function object");
  for (const closure_part& part : closure.parts) check_part(part, functor->getLocation(), {});
  if (has_own_copy_semantics(*functor)) check_part(closure, functor->getLocation(), "its function object");
}

void capture_check::check_part(const closure_part& part, SourceLocation place,
                               const std::string& given_name) {
  const LambdaCapture* capture = part.capture();
  std::string name = given_name;
  if (capture) {
    place = capture->getLocation();
    name = capture->capturesVariable()              ? "'" + capture->getCapturedVar()->getNameAsString() + "'"
           : part.kind == abi::member_kind::pointer ? "'this'"
                                                    : "'*this'";
  } else if (part.field) {
    place = part.field->getLocation();
    name = "the member '" + part.field->getNameAsString() + "'";
  }
  const auto warn = [&](const Twine& message) {
    if (!sema_.getSourceManager().isInSystemHeader(place))
      report(warning_level_, place, "a kernel captures " + name + message + " [-W" + capture_warning + "]");
  };
  const auto of_type = [&] { return " of type '" + part.type.getAsString(sema_.getPrintingPolicy()) + "'"; };

  const CXXRecordDecl* record = part.type->getAsCXXRecordDecl();
  if (part.type->isReferenceType()) {
    warn(" by reference, and a GPU cannot read the host's memory; capture a copy");
  } else if (capture && capture->capturesThis() && !record) {
    warn(", and a GPU cannot read the host's object; capture '*this' or copies of its members");
  } else if (record && record->isLambda()) {
    check(part);
  } else if (is_copyable(part)) {
    return;
  } else if (owns_memory(part.type)) {
    report(severity::error, place,
           "a kernel captures " + name + of_type() +
               ", which owns memory and so is not device copyable; capture a USM pointer or an accessor");
  } else {
    warn(of_type() + ", which is not device copyable; if a copy of its bytes is valid, specialize "
                     "sycl::is_device_copyable");
  }
}

// By the specification's rules, and with accessors, which the runtime looks after.
bool capture_check::is_copyable(const closure_part& part) {
  if (part.kind == abi::member_kind::array) return is_copyable(part.parts.front());
  if (part.kind != abi::member_kind::structure && part.kind != abi::member_kind::opaque) return true;
  const CXXRecordDecl* record = part.type->getAsCXXRecordDecl();
  if (!record || record->isTriviallyCopyable() || is_declared_copyable(part.type)) return true;
  if (const auto held = types_held_by(*record))
    return llvm::all_of(*held,
                        [&](QualType type) { return is_copyable(layout_of(type, sema_.getASTContext())); });
  return !record->isUnion() && !has_own_copy_semantics(*record) &&
         llvm::all_of(part.parts, [&](const closure_part& inner) { return is_copyable(inner); });
}

bool capture_check::owns_memory(QualType type) {
  const CXXRecordDecl* record = sema_.getASTContext().getBaseElementType(type)->getAsCXXRecordDecl();
  if (!record || record->hasTrivialDestructor() || !is_standard(*record) || is_declared_copyable(type))
    return false;
  const auto held = types_held_by(*record);
  return !held || llvm::any_of(*held, [&](QualType each) { return owns_memory(each); });
}

bool capture_check::is_declared_copyable(QualType type) {
  ASTContext& context = sema_.getASTContext();
  auto* trait = member_named<ClassTemplateDecl>(
      member_named<NamespaceDecl>(context.getTranslationUnitDecl(), context, "sycl"), context,
      "is_device_copyable");
  if (!trait) return false;
  const SourceLocation place = trait->getLocation();
  TemplateArgumentListInfo arguments(place, place);
  arguments.addArgument(sema_.getTrivialTemplateArgumentLoc(TemplateArgument(type), QualType(), place));
#if CLANG_VERSION_MAJOR >= 22
  const QualType instance = sema_.CheckTemplateIdType(ElaboratedTypeKeyword::None, TemplateName(trait), place,
                                                      arguments, nullptr, false);
#else
  const QualType instance = sema_.CheckTemplateIdType(TemplateName(trait), place, arguments);
#endif
  if (instance.isNull() || !sema_.isCompleteType(place, instance)) return false;
  LookupResult found(sema_, &context.Idents.get("value"), place, Sema::LookupOrdinaryName);
  sema_.LookupQualifiedName(found, instance->getAsCXXRecordDecl());
  if (!found.isSingleResult()) return false;
  const ExprResult value = sema_.BuildDeclarationNameExpr(CXXScopeSpec(), found, false);
  bool holds = false;
  return value.isUsable() && value.get()->EvaluateAsBooleanCondition(holds, context) && holds;
}

void capture_check::report(severity level, SourceLocation place, const Twine& message) {
  if (level == severity::ignored || !reported_.insert({place, level}).second) return;
  DiagnosticsEngine& diagnostics = sema_.getDiagnostics();
  // `level` has taken -Werror into account already.
  const bool warnings_were_errors = diagnostics.getWarningsAsErrors();
  diagnostics.setWarningsAsErrors(false);
  diagnostics.Report(place, level == severity::error
                                ? diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "%0")
                                : diagnostics.getCustomDiagID(DiagnosticsEngine::Warning, "%0"))
      << message.str();
  diagnostics.setWarningsAsErrors(warnings_were_errors);
}

} // namespace sheaf::compiler
