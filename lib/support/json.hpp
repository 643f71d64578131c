#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

namespace sheaf {

// `text` as a JSON string, with its quotes.
inline std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') quoted += '\\';
    if (static_cast<unsigned char>(letter) < ' ')
      quoted += fmt::format("\\u{:04x}", static_cast<unsigned>(letter));
    else
      quoted += letter;
  }
  return quoted + '"';
}

} // namespace sheaf
