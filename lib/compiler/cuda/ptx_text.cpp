// Rewrites the back end's PTX where ptxas would misread it. No change to the IR can avoid these forms.
#include "compiler/cuda/lower.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Regex.h>

namespace sheaf::compiler::cuda {

using namespace llvm;

namespace {

// By LLVM's names for its registers; 0 for any other operand.
unsigned register_bits(StringRef operand) {
  return StringSwitch<unsigned>(operand.rtrim("0123456789"))
      .Case("%rs", 16)
      .Case("%r", 32)
      .Case("%rd", 64)
      .Default(0);
}

} // namespace

std::string with_octal_quotes(StringRef ptx) {
  std::string text;
  for (std::size_t at = 0; at < ptx.size(); ++at) {
    const StringRef piece = ptx[at] == '\\' ? ptx.substr(at++, 2) : ptx.substr(at, 1);
    text += piece == "\\\"" ? "\\042" : piece;
  }
  return text;
}

std::string with_explicit_truncations(StringRef ptx) {
  // The groups are: all before the values, the stored width, and the values with a vector's braces.
  const Regex store("^(\tst\\.[^ \t]*[bsu](8|16|32)[ \t].*], )([^;]*);");
  std::string text;
  for (const StringRef line : split(ptx, '\n')) {
    SmallVector<StringRef, 4> groups;
    unsigned stored_bits = 0;
    std::string truncations;
    SmallVector<std::string, 4> values;
    if (line.starts_with("\tst.") && store.match(line, &groups) && to_integer(groups[2], stored_bits))
      for (const StringRef value : split(groups[3].trim("{}"), ", ")) {
        const unsigned bits = register_bits(value);
        values.push_back(bits > stored_bits ? "%low" + utostr(values.size()) : value.str());
        if (bits > stored_bits)
          truncations +=
              formatv(".reg .b{0} {1}; cvt.u{0}.u{2} {1}, {3}; ", stored_bits, values.back(), bits, value);
      }
    if (truncations.empty())
      text += line;
    else
      text += "\t{ " + truncations + groups[1].ltrim().str() +
              (groups[3].starts_with("{") ? "{" + join(values, ", ") + "}" : values.front()) + "; }";
    text += '\n';
  }
  text.pop_back();
  return text;
}

} // namespace sheaf::compiler::cuda
