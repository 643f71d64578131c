// The clang half of the plugin. It runs before code generation, in the host's parse and in every device
// parse.
#include "compiler/frontend/annotator.hpp"
#include "compiler/frontend/attributes.hpp"
#include "compiler/frontend/capture_check.hpp"
#include "compiler/frontend/function_properties.hpp"
#include "compiler/frontend/named_kernels.hpp"
#include "compiler/frontend/source_survey.hpp"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

namespace sheaf::compiler {

using namespace clang;

namespace {

class source_consumer final : public ASTConsumer {
public:
  explicit source_consumer(CompilerInstance& compiler) : compiler_(compiler) {
    // Or clang would mark the kernels' loops too. The pass puts the marks back on the host's.
    CodeGenOptions& code = compiler.getCodeGenOpts();
    keeps_host_loops_rolled_ = code.OptimizationLevel > 0 && !code.UnrollLoops;
    if (keeps_host_loops_rolled_) code.UnrollLoops = 1;
  }

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl* declaration : group) {
      annotate_device_code(*declaration, entries_);
      properties_.note_declaration(*declaration);
      named_kernels_.note(*declaration);
    }
    return true;
  }
  void HandleTagDeclDefinition(TagDecl* definition) override {
    if (compiler_.hasSema()) properties_.note_class(*definition, compiler_.getSema());
  }
  void HandleCXXStaticMemberVarInstantiation(VarDecl* variable) override {
    annotate_device_code(*variable, entries_);
  }

  void HandleTranslationUnit(ASTContext& context) override {
    const FrontendOptions& frontend = compiler_.getFrontendOpts();
    if (compiler_.hasSema() && !context.getDiagnostics().hasErrorOccurred()) {
      properties_.define_kernels(compiler_.getSema());
      properties_.offer_vtables(compiler_.getSema());
    }
    if (frontend.ActionName == device_parse_action || context.getDiagnostics().hasErrorOccurred()) return;
    const options settings = read_options();
    if (compiler_.hasSema()) {
      capture_check captures(compiler_.getSema(), settings);
      for (const FunctionDecl* entry : std::exchange(entries_, {})) captures.check(closure_of(*entry));
    }
    if (!llvm::is_contained({frontend::EmitObj, frontend::EmitAssembly, frontend::EmitBC, frontend::EmitLLVM,
                             frontend::EmitLLVMOnly, frontend::EmitCodeGenOnly},
                            frontend.ProgramAction))
      return;
    named_kernels_.offer(compiler_.getASTConsumer());
    source_facts facts = survey_source(compiler_, settings);
    facts.keeps_host_loops_rolled = keeps_host_loops_rolled_;
    emit_assembly(context, as_assembly_comment(std::move(facts)));
  }

private:
  void emit_assembly(ASTContext& context, StringRef text) {
    const QualType type = context.getStringLiteralArrayType(context.CharTy, text.size());
    auto* literal =
        StringLiteral::Create(context, text, StringLiteralKind::Ordinary, false, type, SourceLocation());
    compiler_.getASTConsumer().HandleTopLevelDecl(
        DeclGroupRef(FileScopeAsmDecl::Create(context, context.getTranslationUnitDecl(), literal, {}, {})));
  }

  CompilerInstance& compiler_;
  bool keeps_host_loops_rolled_;
  std::vector<const FunctionDecl*> entries_;
  function_properties properties_;
  named_kernels named_kernels_;
};

class action final : public PluginASTAction {
protected:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef /*file*/) override {
    // Errors in kernels name source lines, with or without -g.
    if (CodeGenOptions& code = compiler.getCodeGenOpts();
        code.getDebugInfo() == llvm::codegenoptions::NoDebugInfo)
      code.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
    translate_kernel_attributes(compiler.getPreprocessor());
    return std::make_unique<source_consumer>(compiler);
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
