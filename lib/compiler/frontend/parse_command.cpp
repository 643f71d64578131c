#include "compiler/frontend/parse_command.hpp"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Serialization/ASTReader.h>
#include <llvm/ADT/StringExtras.h>

namespace sheaf::compiler {

using namespace clang;

namespace {

// Device parses list the headers that they include in a file. This adds them to the host's dependencies,
// which clang writes just after this callback, when the pass has run.
class device_dependencies final : public PPCallbacks {
public:
  device_dependencies(Preprocessor& preprocessor, std::string list)
      : preprocessor_(preprocessor), list_(std::move(list)) {}

  void EndOfMainFile() override {
    if (const auto list = llvm::MemoryBuffer::getFile(list_))
      for (const StringRef path : llvm::split((*list)->getBuffer(), '\n'))
        preprocessor_.getPPCallbacks()->HasInclude(
            {}, path, false, preprocessor_.getFileManager().getOptionalFileRef(path), SrcMgr::C_User);
    (void)llvm::sys::fs::remove(list_);
  }

private:
  Preprocessor& preprocessor_;
  std::string list_;
};

DependencyOutputOptions header_listing(CompilerInstance& compiler) {
  const DependencyOutputOptions& host = compiler.getDependencyOutputOpts();
  DependencyOutputOptions listing;
  SmallString<128> list;
  if (host.OutputFile.empty() || llvm::sys::fs::getPotentiallyUniqueTempFileName("sheaf-headers", "", list))
    return listing;
  listing.HeaderIncludeOutputFile = list.str();
  listing.IncludeSystemHeaders = host.IncludeSystemHeaders;
  Preprocessor& preprocessor = compiler.getPreprocessor();
  preprocessor.addPPCallbacks(std::make_unique<device_dependencies>(preprocessor, list.str().str()));
  return listing;
}

// A precompiled header also brings the macros that its own command line defined.
void include_as_text(Preprocessor& preprocessor, ASTReader& reader, PreprocessorOptions& settings) {
  std::vector<std::string> headers;
  for (const serialization::ModuleFile* file : reader.getModuleManager().pch_modules())
    if (llvm::none_of(settings.Includes, [&](const std::string& included) {
          return llvm::sys::fs::equivalent(included, file->OriginalSourceFileName);
        }))
      headers.push_back(file->OriginalSourceFileName);
  settings.Includes.insert(settings.Includes.begin(), headers.begin(), headers.end());
  settings.ImplicitPCHInclude.clear();

  const SourceManager& sources = preprocessor.getSourceManager();
  for (const auto& entry : preprocessor.macros()) {
    const MacroInfo* macro = preprocessor.getMacroInfo(entry.first);
    if (!macro || !sources.isLoadedSourceLocation(macro->getDefinitionLoc()) ||
        !sources.isWrittenInCommandLineFile(macro->getDefinitionLoc()))
      continue;
    std::string text = Lexer::getSourceText(CharSourceRange::getTokenRange(macro->getDefinitionLoc(),
                                                                           macro->getDefinitionEndLoc()),
                                            sources, preprocessor.getLangOpts())
                           .str();
    settings.addMacroDef(
        text.insert(macro->isFunctionLike() ? text.find(')') + 1 : entry.first->getLength(), "="));
  }
}

// Standard input and pipes give their text once. The copy keeps the name, by which kernels are paired.
void keep_piped_source(const SourceManager& sources, FrontendInputFile& input, source_facts& facts) {
  if (input.getFile() != "-" && llvm::sys::fs::is_regular_file(input.getFile()) &&
      !input.getFile().starts_with("/dev/"))
    return;
  const FileID main = sources.getMainFileID();
  StringRef text = sources.getBufferData(main);
  text.consume_front("\xEF\xBB\xBF");
  facts.piped_source = "#line 1 \"" +
                       Lexer::Stringify(sources.getBufferName(sources.getLocForStartOfFile(main))) + "\"\n" +
                       text.str();
  input = FrontendInputFile("-", input.getKind());
}

void drop_host_passes(CompilerInvocation& invocation) {
  LangOptions& language = invocation.getLangOpts();
  language.OpenMP = language.OpenMPSimd = 0;
  language.setStackProtector(LangOptions::SSPOff);
  CodeGenOptions& code = invocation.getCodeGenOpts();
  code.PassPlugins.clear();
  code.PrepareForLTO = code.PrepareForThinLTO = 0;
  code.SplitDwarfFile.clear();
  code.SplitDwarfOutput.clear();
}

void drop_instrumentation(CompilerInvocation& invocation) {
  invocation.getLangOpts().Sanitize.clear();
  invocation.getCodeGenOpts().CoverageMapping = 0;
}

// Only clang's own action can map regions of the source for coverage.
std::vector<std::string> instrumented_command(CompilerInvocation invocation) {
  invocation.getDependencyOutputOpts() = {};
  if (invocation.getCodeGenOpts().CoverageMapping) {
    invocation.getFrontendOpts().ProgramAction = frontend::EmitBC;
    invocation.getFrontendOpts().ActionName.clear();
    invocation.getCodeGenOpts().DisableLLVMPasses = 1;
  }
  return invocation.getCC1CommandLine();
}

} // namespace

bool instruments_kernels(const CompilerInvocation& invocation) {
  const CodeGenOptions& code = invocation.getCodeGenOpts();
  return invocation.getLangOpts().Sanitize.hasOneOf(
             SanitizerKind::Address | SanitizerKind::Undefined | SanitizerKind::Integer |
             SanitizerKind::ImplicitConversion | SanitizerKind::FloatDivideByZero) ||
         code.CoverageMapping || !code.CoverageDataFile.empty();
}

void describe_parse_command(CompilerInstance& compiler, ASTReader* reader, source_facts& facts) {
  CompilerInvocation invocation(compiler.getInvocation());
  FrontendOptions& frontend = invocation.getFrontendOpts();
  frontend.ProgramAction = frontend::PluginAction;
  frontend.ActionName = device_parse_action;
  frontend.TimeTracePath.clear();
  frontend.ModuleOutputPath.clear();
  keep_piped_source(compiler.getSourceManager(), frontend.Inputs.front(), facts);
  invocation.getDependencyOutputOpts() = header_listing(compiler);
  invocation.getDiagnosticOpts().DiagnosticSerializationFile.clear();

  PreprocessorOptions& preprocessor = invocation.getPreprocessorOpts();
  if (reader && !preprocessor.ImplicitPCHInclude.empty())
    include_as_text(compiler.getPreprocessor(), *reader, preprocessor);
  // The host's parse has validated the modules, and none tests a device's macro, so they serve any target.
  if (reader) preprocessor.DisablePCHOrModuleValidation = DisableValidationForModuleKind::All;

  TargetOptions& target = invocation.getTargetOpts();
  facts.host_triple = target.Triple;
  facts.host_processor = std::exchange(target.CPU, {});
  facts.host_features = std::exchange(target.FeaturesAsWritten, {});
  target.TuneCPU.clear();
  target.FPMath.clear();
  drop_host_passes(invocation);
  if (instruments_kernels(invocation)) facts.instrumented_arguments = instrumented_command(invocation);
  drop_instrumentation(invocation);
  facts.parse_arguments = invocation.getCC1CommandLine();
  // Hardening that other targets refuse.
  llvm::erase_if(facts.parse_arguments, [](StringRef argument) {
    return argument.starts_with("-fcf-protection") || argument.starts_with("-mfunction-return");
  });
}

} // namespace sheaf::compiler
