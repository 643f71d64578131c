#include "compiler/frontend/fingerprint.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/AST/Mangle.h>
#include <clang/Lex/Lexer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

namespace sheaf::compiler {

using namespace clang;

namespace {

template <class Write> std::uint64_t hash_of(Write write) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  write(stream);
  return llvm::xxh3_64bits(text);
}

bool comes_from_assert(SourceLocation location, const ASTContext& context) {
  const SourceManager& sources = context.getSourceManager();
  for (; location.isMacroID(); location = sources.getImmediateExpansionRange(location).getBegin())
    if (Lexer::getImmediateMacroName(location, sources, context.getLangOpts()) == "assert") return true;
  return false;
}

// The numbers, names and operators of a body. Strings and assertions are left out: they differ with
// the include path and NDEBUG, and one inline kernel must have one identity in every file.
void write_body(llvm::raw_ostream& out, const Stmt* body, const ASTContext& context) {
  llvm::SmallVector<const Stmt*> pending{body};
  while (!pending.empty()) {
    const Stmt* node = pending.pop_back_val();
    if (!node || comes_from_assert(node->getBeginLoc(), context)) continue;
    if (const auto* integer = dyn_cast<IntegerLiteral>(node))
      out << integer->getValue() << ' ';
    else if (const auto* real = dyn_cast<FloatingLiteral>(node))
      out << real->getValue().bitcastToAPInt() << ' ';
    else if (const auto* truth = dyn_cast<CXXBoolLiteralExpr>(node))
      out << truth->getValue();
    else if (const auto* name = dyn_cast<DeclRefExpr>(node); name && name->getDecl()->getIdentifier())
      out << name->getDecl()->getName();
    else if (const auto* member = dyn_cast<MemberExpr>(node);
             member && member->getMemberDecl()->getIdentifier())
      out << member->getMemberDecl()->getName();
    else if (const auto* binary = dyn_cast<BinaryOperator>(node))
      out << binary->getOpcodeStr();
    else if (const auto* unary = dyn_cast<UnaryOperator>(node))
      out << UnaryOperator::getOpcodeStr(unary->getOpcode());
    llvm::append_range(pending, node->children());
  }
}

// A template's members are instantiated only where they are used, so their patterns stand for them.
void write_identity(llvm::raw_ostream& out, const CXXRecordDecl& functor) {
  if (functor.getIdentifier() && functor.getQualifiedNameAsString() == "sycl::detail::with_properties")
    if (const CXXRecordDecl* wrapped = functor.field_begin()->getType()->getAsCXXRecordDecl())
      return write_identity(out, *wrapped);
  ASTContext& context = functor.getASTContext();
  for (const NamedDecl* member : functor.lookup(context.DeclarationNames.getCXXOperatorName(OO_Call)))
    if (const FunctionDecl* call = member->getUnderlyingDecl()->getAsFunction()) {
      const FunctionDecl* pattern = functor.isLambda() ? nullptr : call->getTemplateInstantiationPattern();
      write_body(out, (pattern ? pattern : call)->getBody(), context);
    }
}

// A precompiled header may know a file by another path than the device parse does.
struct without_folders final : PrintingCallbacks {
  [[nodiscard]] std::string remapPath(StringRef path) const override {
    return llvm::sys::path::filename(path).str();
  }
};

// A lambda prints as its file, line and column; the templates around it tell its instances apart.
void write_place(llvm::raw_ostream& out, const FunctionDecl& entry, const CXXRecordDecl& functor) {
  const without_folders paths;
  PrintingPolicy policy = entry.getASTContext().getPrintingPolicy();
  policy.Callbacks = &paths;
  entry.getNameForDiagnostic(out, policy, false);
  for (const DeclContext* scope = functor.getDeclContext(); scope; scope = scope->getParent())
    if (const auto* named = dyn_cast<NamedDecl>(scope)) named->getNameForDiagnostic(out, policy, false);
}

// Every step from the text of a token to its place in the file: the macros around it, and the includes.
void write_origin(llvm::raw_ostream& out, SourceLocation location, const SourceManager& sources) {
  while (location.isValid()) {
    const SourceLocation spelling = sources.getSpellingLoc(location);
    // Offsets there depend on the whole file before them, or on the command line.
    if (!sources.isWrittenInScratchSpace(spelling) && !sources.isWrittenInBuiltinFile(spelling) &&
        !sources.isWrittenInCommandLineFile(spelling))
      out << sources.getPresumedLineNumber(spelling) << ':' << sources.getPresumedColumnNumber(spelling)
          << ' ';
    if (location.isMacroID() && sources.isMacroArgExpansion(location))
      write_origin(out, sources.getImmediateSpellingLoc(location), sources);
    location = location.isMacroID() ? sources.getImmediateExpansionRange(location).getBegin()
                                    : sources.getIncludeLoc(sources.getFileID(location));
  }
}

// The entry's mangled name, with each lambda numbered by its origin and not by the lambdas before it.
void write_instance(llvm::raw_ostream& out, const FunctionDecl& entry) {
  using number = std::invoke_result_t<ItaniumMangleContext::DiscriminatorOverrideTy, ASTContext&, NamedDecl*>;
  const auto number_by_origin = [](ASTContext& context, const NamedDecl* declaration) -> number {
    const auto* record = dyn_cast<CXXRecordDecl>(declaration);
    if (!record || !record->isLambda()) return std::nullopt;
    constexpr unsigned largest = 1U << 30U;
    return static_cast<unsigned>(1 + hash_of([&](auto& text) {
                                       write_origin(text, record->getLocation(), context.getSourceManager());
                                     }) % largest);
  };
  ASTContext& context = entry.getASTContext();
  const std::unique_ptr<MangleContext> mangler(
      ItaniumMangleContext::create(context, context.getDiagnostics(), number_by_origin));
  mangler->mangleName(GlobalDecl(&entry), out);
}

void write_layout(llvm::raw_ostream& out, const closure_part& part) {
  if (const LambdaCapture* capture = part.capture())
    out << (capture->capturesVariable() ? capture->getCapturedVar()->getName() : "this") << ' ';
  out << part.offset << ':' << part.size << ' ';
  for (const closure_part& inner : part.parts) write_layout(out, inner);
}

// The layouts of the classes and numbers that pointers and accessors lead to.
void write_data_layout(llvm::raw_ostream& out, const closure_part& part, const ASTContext& context,
                       llvm::SmallPtrSetImpl<const Decl*>& seen) {
  for (const closure_part& inner : part.parts) write_data_layout(out, inner, context, seen);
  QualType data = part.type;
  if (const auto* accessor = dyn_cast_or_null<ClassTemplateSpecializationDecl>(data->getAsCXXRecordDecl());
      accessor && part.kind == abi::member_kind::accessor &&
      accessor->getTemplateArgs()[0].getKind() == TemplateArgument::Type)
    data = accessor->getTemplateArgs()[0].getAsType();
  else if (part.kind != abi::member_kind::pointer)
    return;
  while (!data->getPointeeType().isNull()) data = data->getPointeeType();
  data = context.getBaseElementType(data);
  if (data->isFloatingType()) out << context.getTypeSize(data) << ' ';
  const CXXRecordDecl* record = data->getAsCXXRecordDecl();
  if (!record || !record->isCompleteDefinition() || record->isInvalidDecl() || !seen.insert(record).second)
    return;
  const closure_part layout = layout_of(data, context);
  write_layout(out, layout);
  write_data_layout(out, layout, context, seen);
}

} // namespace

std::vector<std::uint64_t> fingerprint_of(const FunctionDecl& entry, const closure_part& closure) {
  const CXXRecordDecl* functor = closure.type->getAsCXXRecordDecl();
  llvm::SmallPtrSet<const Decl*, 8> seen;
  return {functor ? hash_of([&](auto& out) { write_identity(out, *functor); }) : 0,
          functor ? hash_of([&](auto& out) { write_place(out, entry, *functor); }) : 0,
          hash_of([&](auto& out) { write_instance(out, entry); }),
          hash_of([&](auto& out) { write_layout(out, closure); }),
          hash_of([&](auto& out) { write_data_layout(out, closure, entry.getASTContext(), seen); })};
}

} // namespace sheaf::compiler
