#include "compiler/source_facts.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>

namespace sheaf::compiler {

using namespace llvm;

namespace {

// The comment goes on with a word for each field. Texts are in hexadecimal; list elements end in a comma.
constexpr StringLiteral facts_comment = "# sheaf.source_facts ";

template <class Visitor> void visit_facts(source_facts& it, Visitor visit) {
  visit(it.fast_math), visit(it.keeps_host_loops_rolled), visit(it.tested_macros), visit(it.parse_arguments),
      visit(it.host_triple);
  visit(it.host_processor), visit(it.host_features), visit(it.piped_source), visit(it.obstacle),
      visit(it.doubt), visit(it.marks_all_noinline);
  visit(it.asks_for_debug_form), visit(it.instrumented_arguments);
}

std::string to_word(bool flag) { return flag ? "1" : "0"; }
std::string to_word(const std::string& text) { return toHex(text); }
std::string to_word(const std::vector<std::string>& list) {
  std::string word;
  for (const std::string& text : list) word += toHex(text) + ",";
  return word;
}

void from_word(StringRef word, bool& flag) { flag = word == "1"; }
void from_word(StringRef word, std::string& text) { tryGetFromHex(word, text); }
void from_word(StringRef word, std::vector<std::string>& list) {
  for (; !word.empty(); word = word.split(',').second) from_word(word.split(',').first, list.emplace_back());
}

} // namespace

std::string as_assembly_comment(source_facts facts) {
  std::string comment = facts_comment.str();
  visit_facts(facts, [&](const auto& field) { comment += to_word(field) + " "; });
  return comment;
}

source_facts take_source_facts(Module& module) {
  const auto [before, rest] = StringRef(module.getModuleInlineAsm()).split(facts_comment);
  StringRef words = rest.split('\n').first;
  source_facts facts;
  visit_facts(facts, [&](auto& field) {
    from_word(words.split(' ').first, field);
    words = words.split(' ').second;
  });
  module.setModuleInlineAsm((before + rest.split('\n').second).str());
  return facts;
}

} // namespace sheaf::compiler
