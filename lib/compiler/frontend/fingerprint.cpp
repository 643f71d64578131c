#include "compiler/frontend/fingerprint.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/RecordLayout.h>
#include <clang/Lex/Lexer.h>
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
  ASTContext& context = functor.getASTContext();
  for (const NamedDecl* member : functor.lookup(context.DeclarationNames.getCXXOperatorName(OO_Call)))
    if (const FunctionDecl* call = member->getUnderlyingDecl()->getAsFunction()) {
      const FunctionDecl* pattern = functor.isLambda() ? nullptr : call->getTemplateInstantiationPattern();
      write_body(out, (pattern ? pattern : call)->getBody(), context);
    }
}

// A lambda prints as its file, line and column; the templates around it tell its instances apart.
void write_place(llvm::raw_ostream& out, const FunctionDecl& entry, const CXXRecordDecl& functor) {
  const PrintingPolicy policy = entry.getASTContext().getPrintingPolicy();
  entry.getNameForDiagnostic(out, policy, false);
  for (const DeclContext* scope = functor.getDeclContext(); scope; scope = scope->getParent())
    if (const auto* named = dyn_cast<NamedDecl>(scope)) named->getNameForDiagnostic(out, policy, false);
}

void write_layout(llvm::raw_ostream& out, const CXXRecordDecl& record,
                  llvm::SmallPtrSetImpl<const Decl*>& seen) {
  if (!seen.insert(&record).second) return;
  const ASTContext& context = record.getASTContext();
  const auto write_parts = [&](QualType type) {
    if (const CXXRecordDecl* part = context.getBaseElementType(type)->getAsCXXRecordDecl())
      write_layout(out, *part, seen);
  };
  if (record.isLambda())
    for (const LambdaCapture& capture : record.captures())
      out << (capture.capturesVariable() ? capture.getCapturedVar()->getName() : "this") << ' ';
  for (const CXXBaseSpecifier& base : record.bases()) write_parts(base.getType());
  for (const FieldDecl* field : record.fields()) {
    out << context.getFieldOffset(field) << ':' << context.getTypeSize(field->getType()) << ' ';
    write_parts(field->getType());
  }
}

} // namespace

std::array<std::uint64_t, 3> fingerprint_of(const FunctionDecl& entry) {
  const CXXRecordDecl* functor =
      entry.getTemplateSpecializationArgs()->get(1).getAsType()->getAsCXXRecordDecl();
  if (!functor || !functor->hasDefinition()) return {};
  llvm::SmallPtrSet<const Decl*, 8> seen;
  return {hash_of([&](auto& out) { write_identity(out, *functor); }),
          hash_of([&](auto& out) { write_place(out, entry, *functor); }),
          hash_of([&](auto& out) { write_layout(out, *functor, seen); })};
}

} // namespace sheaf::compiler
