// One entry of a module of PTX that Sheaf's compiler wrote, as statements.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sheaf::plugin::cuda {

// An instruction, a directive, a label or a brace.
struct ptx_statement {
  // "ld" of "ld.global.b32".
  std::string_view operation() const { return std::string_view{opcode}.substr(0, opcode.find('.')); }
  // Whether that is one of the opcode's parts, as "global" is above.
  bool has(std::string_view part) const;

  std::string text;
  std::string guard;  // with its "@"
  std::string opcode; // empty unless it is an instruction
  std::vector<std::string> operands;
};

struct ptx_entry {
  std::string prelude; // the module's header, and the variables and functions that the entry reaches
  std::string signature;
  std::vector<std::string> parameters;
  std::vector<ptx_statement> body;
  std::vector<ptx_statement> called; // the bodies of those functions
};

// Drops comments and line tables. Throws if the module has no such entry.
ptx_entry read_ptx_entry(std::string_view module, std::string_view symbol);

// The registers, symbols, numbers and dotted words of the text.
std::vector<std::string_view> words_of(std::string_view text);

} // namespace sheaf::plugin::cuda
