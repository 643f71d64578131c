#pragma once

#include <fmt/format.h>

#include <bit>
#include <string>
#include <string_view>

namespace sheaf {

// The bytes of the character that `text` starts with; zero unless that is well-formed UTF-8.
inline std::size_t utf8_length(std::string_view text) {
  constexpr char32_t least_of_length[] = {0, 0, 0x80, 0x800, 0x10000};
  const auto first = static_cast<unsigned char>(text.front());
  const auto length = static_cast<std::size_t>(std::countl_one(first));
  if (length == 0) return 1;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  char32_t code = first & (0x7fU >> length);
  for (const unsigned char next : text.substr(1, length - 1)) {
    if (std::countl_one(next) != 1) return 0;
    code = code << 6U | (next & 0x3fU);
  }
  const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
  return code >= least_of_length[length] && code <= 0x10ffff && !is_surrogate ? length : 0;
}

// `text` as a JSON string, with its quotes. JSON is UTF-8, which a file's name need not be, so any other
// byte is read as Latin-1.
inline std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  while (!text.empty()) {
    const auto first = static_cast<unsigned char>(text.front());
    const std::size_t length = first < ' ' ? 0 : utf8_length(text);
    if (first == '"' || first == '\\') quoted += '\\';
    if (length == 0)
      quoted += fmt::format("\\u{:04x}", unsigned{first});
    else
      quoted += text.substr(0, length);
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return quoted + '"';
}

} // namespace sheaf
