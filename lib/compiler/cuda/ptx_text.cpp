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

// A store from a wider register should keep the low bits. If floating-point arithmetic wrote that register,
// ptxas 13.0 converts its value instead. It reads a cvt before the store rightly.
std::string with_explicit_truncation(StringRef line) {
  // The groups are: all before the values, the stored width, and the values with a vector's braces.
  static const Regex store("^\t(st\\.[^ \t]*[bsu](8|16|32)[ \t].*], )([^;]*);");
  SmallVector<StringRef, 4> groups;
  unsigned stored_bits = 0;
  if (!store.match(line, &groups) || !to_integer(groups[2], stored_bits)) return line.str();
  std::string truncations;
  SmallVector<std::string, 4> values;
  for (const StringRef value : split(groups[3].trim("{}"), ", ")) {
    const unsigned bits = register_bits(value);
    values.push_back(bits > stored_bits ? "%low" + utostr(values.size()) : value.str());
    if (bits > stored_bits)
      truncations +=
          formatv(".reg .b{0} {1}; cvt.u{0}.u{2} {1}, {3}; ", stored_bits, values.back(), bits, value);
  }
  if (truncations.empty()) return line.str();
  const std::string stored = groups[3].starts_with("{") ? "{" + join(values, ", ") + "}" : values.front();
  return "\t{ " + truncations + groups[1].str() + stored + "; }";
}

// In a loop, ptxas 13.0 may fold the unpacked high half of a 64-bit product into a 32-bit product, if the low
// half is not used. It reads a shift rightly.
std::string with_high_half_by_shift(StringRef line) {
  // The groups are: all before the instruction, the low half, the high half, the source, and all after.
  static const Regex unpack(
      "^(\t|\t[{] \\.reg [^;]*; )mov\\.b64[ \t]+[{]([^,]+), (%r[0-9]+)[}], (%rd[0-9]+);(.*)");
  SmallVector<StringRef, 6> groups;
  if (!unpack.match(line, &groups)) return line.str();
  std::string steps =
      formatv(".reg .b64 %high; shr.u64 %high, {0}, 32; cvt.u32.u64 {1}, %high; ", groups[4], groups[3]);
  if (groups[2] != "_") steps += formatv("cvt.u32.u64 {0}, {1}; ", groups[2], groups[4]);
  return (groups[1] + "{ " + steps + "}" + groups[5]).str();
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

std::string without_misread_instructions(StringRef ptx) {
  std::string text;
  for (const StringRef line : split(ptx, '\n')) {
    if (line.starts_with("\tst."))
      text += with_explicit_truncation(line);
    else if (line.contains("mov.b64"))
      text += with_high_half_by_shift(line);
    else
      text += line;
    text += '\n';
  }
  text.pop_back();
  return text;
}

} // namespace sheaf::compiler::cuda
