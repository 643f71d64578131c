#include "compiler/frontend/source_survey.hpp"

#include "compiler/frontend/parse_command.hpp"
#include "compiler/target.hpp"

#include <clang/Basic/SourceManagerInternals.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Serialization/ASTReader.h>

#include <set>

namespace sheaf::compiler {

using namespace clang;

namespace {

class macro_survey {
public:
  macro_survey(CompilerInstance& compiler, const options& settings, source_facts& facts)
      : compiler_(compiler), facts_(facts) {
    macros_.insert(device_macro.str());
    for (const auto& each : make_targets(settings))
      for (const std::string& macro : each->macros()) macros_.insert(macro);
  }

  // The preprocessor keeps every name that it has met outside skipped blocks, however it was written or used.
  void look_at_names() {
    const IdentifierTable& names = compiler_.getPreprocessor().getIdentifierTable();
    for (const StringRef macro : macros_)
      if (StringRef start = macro;
          start.consume_back("*")
              ? llvm::any_of(names, [&](const auto& name) { return name.getKey().starts_with(start); })
              : names.find(macro) != names.end())
        note(macro);
  }

  // A precompiled header can be included as text instead. A module cannot.
  void look_at_precompiled_files(ASTReader& reader) {
    for (serialization::ModuleFile& file : reader.getModuleManager()) {
      const bool can_be_parsed =
          file.Kind == serialization::MK_PCH || file.Kind == serialization::MK_ImplicitModule;
      reader.visitInputFiles(file, true, false,
                             [&](const serialization::InputFile& input, bool /*is_system*/) {
                               if (input.getFile())
                                 look_at_text(input.getFile()->getName(),
                                              can_be_parsed ? "" : "precompiled into " + file.FileName);
                               else
                                 facts_.doubt = "a source of " + file.FileName +
                                                " is gone, and may have tested " + device_macro.str();
                             });
    }
  }

  // The tests are gone from preprocessed source, but its line markers name the files that had them.
  void look_at_line_markers() {
    SourceManager& sources = compiler_.getSourceManager();
    const StringRef text = sources.getBufferData(sources.getMainFileID());
    if (!sources.hasLineTable() || (!text.starts_with("# 1 \"") && !text.starts_with("# 0 \""))) return;
    const LineTableInfo& markers = sources.getLineTable();
    for (unsigned index = 0; index < markers.getNumFilenames(); ++index)
      if (const StringRef path = markers.getFilename(index); !path.starts_with("<") || path == "<stdin>")
        look_at_text(path, "preprocessed");
  }

private:
  void note(StringRef macro) {
    if (!llvm::is_contained(facts_.tested_macros, macro)) facts_.tested_macros.push_back(macro.str());
  }

  // `fate` says what has become of the file, if a device parse cannot read it.
  void look_at_text(StringRef path, const std::string& fate) {
    // Clang's own headers name these macros for the sake of other languages.
    if (path.starts_with(compiler_.getHeaderSearchOpts().ResourceDir + "/")) return;
    const auto file = llvm::MemoryBuffer::getFile(path);
    if (!file) {
      facts_.doubt = ("cannot read " + path + ", which may have tested " + device_macro).str();
      return;
    }
    for (const StringRef macro : macros_) {
      if (!(*file)->getBuffer().contains(macro)) continue;
      note(macro);
      if (!fate.empty())
        facts_.obstacle = (path + " tests " + macro + ", but it was " + fate + " for the host alone").str();
    }
  }

  CompilerInstance& compiler_;
  source_facts& facts_;
  std::set<std::string> macros_;
};

} // namespace

source_facts survey_device_parse(CompilerInstance& compiler, const options& settings) {
  source_facts facts;
  macro_survey(compiler, settings, facts).look_at_names();
  return facts;
}

source_facts survey_source(CompilerInstance& compiler, const options& settings) {
  source_facts facts;
  facts.fast_math = compiler.getLangOpts().FastMath != 0;
  facts.marks_all_noinline = compiler.getCodeGenOpts().OptimizationLevel == 0 ||
                             compiler.getCodeGenOpts().getInlining() != CodeGenOptions::NormalInlining;
  const CodeGenOptions& code = compiler.getCodeGenOpts();
  facts.asks_for_debug_form = (code.OptimizationLevel == 0 && code.hasReducedDebugInfo()) ||
                              instruments_kernels(compiler.getInvocation());
  macro_survey macros(compiler, settings, facts);
  // Only an ASTReader ever serves a compile as its external source.
  auto* reader = static_cast<ASTReader*>(compiler.getASTContext().getExternalSource());
  if (reader) macros.look_at_precompiled_files(*reader);
  if (compiler.getFrontendOpts().Inputs.front().getKind().getFormat() != InputKind::Source) return facts;
  macros.look_at_line_markers();
  macros.look_at_names();
  if (settings.forces_device_parse) facts.tested_macros.push_back(device_macro.str());
  describe_parse_command(compiler, reader, facts);
  return facts;
}

} // namespace sheaf::compiler
