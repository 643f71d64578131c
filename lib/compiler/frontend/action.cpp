// The clang half of the plugin. It passes on to the IR what only the source shows.
#include "compiler/annotations.hpp"
#include "compiler/frontend/attributes.hpp"
#include "compiler/frontend/fingerprint.hpp"
#include "compiler/frontend/local_extents.hpp"
#include "compiler/options.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/Version.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>

namespace sheaf::compiler {

using namespace clang;

namespace {

class macro_watcher final : public PPCallbacks {
public:
  void Ifdef(SourceLocation, const Token& name, const MacroDefinition&) override { note(name); }
  void Ifndef(SourceLocation, const Token& name, const MacroDefinition&) override { note(name); }
  void Elifdef(SourceLocation, const Token& name, const MacroDefinition&) override { note(name); }
  void Elifndef(SourceLocation, const Token& name, const MacroDefinition&) override { note(name); }
  void Defined(const Token& name, const MacroDefinition&, SourceRange) override { note(name); }

  // An undefined name in a condition counts as zero, and the preprocessor says nothing of it.
  void If(SourceLocation, SourceRange condition, ConditionValueKind) override { note(condition); }
  void Elif(SourceLocation, SourceRange condition, ConditionValueKind, SourceLocation) override {
    note(condition);
  }

  explicit macro_watcher(const Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

private:
  void note(const Token& name) const { note(name.getIdentifierInfo()->getName(), name.getLocation()); }

  void note(SourceRange condition) const {
    note(Lexer::getSourceText(CharSourceRange::getTokenRange(condition), preprocessor_.getSourceManager(),
                              preprocessor_.getLangOpts()),
         condition.getBegin());
  }

  void note(StringRef text, SourceLocation location) const {
    const bool device = text.contains("__SYCL_DEVICE_ONLY__");
    const bool gpu = text.contains("__NVPTX__") || text.contains("__SYCL_CUDA_ARCH__");
    if (!device && !gpu) return;
    // Clang's own headers ask for the sake of CUDA and OpenMP.
    const std::string& own_headers = preprocessor_.getHeaderSearchInfo().getHeaderSearchOpts().ResourceDir;
    if (!own_headers.empty() &&
        preprocessor_.getSourceManager().getFilename(location).starts_with(own_headers))
      return;
    facts_of_source().tests_device_macro |= device;
    facts_of_source().tests_gpu_macro |= gpu;
  }

  const Preprocessor& preprocessor_;
};

class annotator final : public ASTConsumer {
public:
  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl* declaration : group) visit(*declaration);
    return true;
  }
  void HandleCXXStaticMemberVarInstantiation(VarDecl* variable) override { visit(*variable); }

private:
  // A device parse writes an unreadable table if some annotations have arguments and others have none.
  static void give_annotations_arguments(Decl& declaration) {
    if (!declaration.hasAttrs() || !declaration.getASTContext().getLangOpts().SYCLIsDevice) return;
    SmallVector<StringRef> texts;
    llvm::erase_if(declaration.getAttrs(), [&](const Attr* attribute) {
      const auto* mark = dyn_cast<AnnotateAttr>(attribute);
      const bool is_bare = mark && mark->args_size() == 0 && mark->delayedArgs_size() == 0;
      if (is_bare) texts.push_back(mark->getAnnotation());
      return is_bare;
    });
    for (const StringRef text : texts) annotate(declaration, text, std::array{std::uint64_t{0}});
  }

  static void annotate(Decl& declaration, StringRef text, ArrayRef<std::uint64_t> values = {}) {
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

  // There, clang emits only what is marked as device code.
  static void keep_in_device_parse(Decl& function) {
#if CLANG_VERSION_MAJOR >= 22
    if (ASTContext& context = function.getASTContext(); context.getLangOpts().SYCLIsDevice) {
      function.addAttr(SYCLExternalAttr::CreateImplicit(context));
      function.addAttr(UsedAttr::CreateImplicit(context));
    }
#else
    (void)function;
#endif
  }

  static bool is_named(const NamedDecl* declaration, StringRef scope, StringRef name) {
    return declaration && declaration->getIdentifier() && declaration->getName() == name &&
           declaration->getQualifiedNameAsString() == (scope + name).str();
  }

  static void visit(Decl& declaration) {
    if (const auto* function = dyn_cast<FunctionDecl>(&declaration)) {
      const auto is_instance_of = [&](StringRef name) {
        return function->getTemplateSpecializationArgs() && is_named(function, "sycl::detail::", name);
      };
      const bool is_exported =
          llvm::any_of(function->specific_attrs<AnnotateAttr>(), [](const AnnotateAttr* mark) {
            return mark->getAnnotation() == annotation::external;
          });
      if (is_exported || is_instance_of("slot_of_entry")) keep_in_device_parse(declaration);
      if (is_instance_of("group_kernel") || is_instance_of("range_kernel"))
        annotate(declaration, annotation::kernel, fingerprint_of(*function));
      if (is_instance_of("group_kernel"))
        if (const std::vector<std::uint64_t> pairs = constant_local_extents(*function); !pairs.empty())
          annotate(declaration, annotation::constant_arguments, pairs);
    } else if (const auto* variable = dyn_cast<VarDecl>(&declaration)) {
      const QualType type = variable->getASTContext().getBaseElementType(variable->getType());
      if (!type.isConstQualified() &&
          is_named(type->getAsCXXRecordDecl(), "sycl::ext::oneapi::experimental::", "device_global"))
        annotate(declaration, annotation::device_global);
    } else if (isa<NamespaceDecl, LinkageSpecDecl, CXXRecordDecl>(declaration)) {
      for (Decl* member : cast<DeclContext>(declaration).noload_decls()) visit(*member);
    }
    if (isa<FunctionDecl, VarDecl>(declaration)) give_annotations_arguments(declaration);
  }
};

// The command line of a device parse, before its target is chosen: this one without its outputs, its
// instrumentation and what is particular to the host's processor.
std::vector<std::string> arguments_to_parse_again(const CompilerInvocation& original) {
  CompilerInvocation invocation(original);
  invocation.getDependencyOutputOpts() = {};
  invocation.getDiagnosticOpts().DiagnosticSerializationFile.clear();
  invocation.getFrontendOpts().TimeTracePath.clear();
  invocation.getPreprocessorOpts().ImplicitPCHInclude.clear();
  TargetOptions& target = invocation.getTargetOpts();
  target.TuneCPU.clear();
  target.FeaturesAsWritten.clear();
  LangOptions& language = invocation.getLangOpts();
  language.Sanitize.clear();
  language.OpenMP = 0;
  language.setStackProtector(LangOptions::SSPOff);
  CodeGenOptions& code = invocation.getCodeGenOpts();
  code.PassPlugins.clear();
  code.PrepareForLTO = code.PrepareForThinLTO = 0;
  code.CoverageMapping = 0;
  code.SplitDwarfFile.clear();
  code.SplitDwarfOutput.clear();
  std::vector<std::string> arguments = invocation.getCC1CommandLine();
  llvm::erase_if(arguments, [](StringRef argument) { return argument.starts_with("-fcf-protection"); });
  return arguments;
}

class action final : public PluginASTAction {
protected:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef /*file*/) override {
    facts_of_source() = {.fast_math = compiler.getLangOpts().FastMath != 0,
                         .parse_arguments = arguments_to_parse_again(compiler.getInvocation())};
    // Errors in kernels name source lines, with or without -g.
    if (CodeGenOptions& code = compiler.getCodeGenOpts();
        code.getDebugInfo() == llvm::codegenoptions::NoDebugInfo)
      code.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);

    if (CodeGenOptions& code = compiler.getCodeGenOpts(); code.OptimizationLevel > 0 && !code.UnrollLoops) {
      facts_of_source().keeps_host_loops_rolled = true;
      code.UnrollLoops = 1;
    }

    Preprocessor& preprocessor = compiler.getPreprocessor();
    preprocessor.addPPCallbacks(std::make_unique<macro_watcher>(preprocessor));
    translate_kernel_attributes(preprocessor);
    return std::make_unique<annotator>();
  }

  bool ParseArgs(const CompilerInstance& /*compiler*/,
                 const std::vector<std::string>& /*arguments*/) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

const FrontendPluginRegistry::Add<action> action_registration("sheaf", "Prepares SYCL kernels for lifting");

} // namespace
} // namespace sheaf::compiler
