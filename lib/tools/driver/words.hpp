// Lists of command-line words, and the error that ends the driver.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::driver {

using words = std::vector<std::string>;

template <typename... Args> [[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw std::runtime_error{fmt::format(message, std::forward<Args>(args)...)};
}

template <typename Range> bool contains(const Range& list, std::string_view word) {
  return std::ranges::find(list, word) != std::end(list);
}

inline void append(words& list, const words& more) { list.insert(list.end(), more.begin(), more.end()); }

// The non-empty pieces between any of the `separators`.
inline words split(std::string_view text, std::string_view separators) {
  words pieces;
  while (!text.empty()) {
    const std::size_t length = std::min(text.find_first_of(separators), text.size());
    if (length != 0) pieces.emplace_back(text.substr(0, length));
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  return pieces;
}

} // namespace sheaf::driver
