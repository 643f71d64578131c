#include "tools/driver/response_file.hpp"

#include <cctype>
#include <fstream>
#include <sstream>

namespace sheaf::driver {
namespace {

constexpr int max_nesting = 64;

words read_quoted_words(std::istream& source, const std::string& path) {
  std::string text{std::istreambuf_iterator<char>(source), {}};
  if (text.find('\0') != std::string::npos)
    fail("response file '{}' is not UTF-8; save it as that, not UTF-16", path);
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::istringstream file(text.starts_with(byte_order_mark) ? text.substr(byte_order_mark.size()) : text);
  words result;
  bool in_word = false;
  char quote = 0;
  for (char letter = 0; file.get(letter);) {
    if (quote == 0 && std::isspace(static_cast<unsigned char>(letter)) != 0) {
      in_word = false;
      continue;
    }
    if (!in_word) result.emplace_back();
    in_word = true;
    if (letter == '\\') {
      if (file.get(letter)) result.back() += letter;
    } else if (quote == 0 && (letter == '"' || letter == '\'')) {
      quote = letter;
    } else if (letter == quote) {
      quote = 0;
    } else {
      result.back() += letter;
    }
  }
  return result;
}

void expand_into(words& result, const words& arguments, int nesting) {
  for (const std::string& argument : arguments) {
    std::ifstream file;
    if (argument.starts_with('@')) file.open(argument.substr(1));
    if (!file.is_open())
      result.push_back(argument);
    else if (nesting == max_nesting)
      fail("response file '{}' includes itself, or files nest more than {} deep", argument.substr(1),
           max_nesting);
    else
      expand_into(result, read_quoted_words(file, argument.substr(1)), nesting + 1);
  }
}

} // namespace

words expand_response_files(const words& arguments) {
  words result;
  expand_into(result, arguments, 0);
  return result;
}

std::string to_response_file(const words& arguments) {
  std::string text;
  for (const std::string& argument : arguments) {
    text += '"';
    for (const char letter : argument) {
      if (letter == '"' || letter == '\\') text += '\\';
      text += letter;
    }
    text += "\"\n";
  }
  return text;
}

} // namespace sheaf::driver
