// Environment variables. Header-only and free of exceptions of ours, so that plugins can use it.
#pragma once

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

namespace sheaf {

inline std::string_view trim(std::string_view text) {
  constexpr std::string_view spaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  return text.substr(0, text.find_last_not_of(spaces) + 1);
}

inline std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& letter : lowered) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lowered;
}

inline std::optional<std::uint64_t> parse_number(std::string_view text) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// Without surrounding spaces; empty if the variable is not set.
inline std::string text_setting(const char* name) {
  const char* value = std::getenv(name);
  return std::string(trim(value != nullptr ? value : ""));
}

inline void report_unknown_setting(const char* name, const std::string& value, const std::string& expected) {
  (void)std::fprintf(stderr, "sheaf: ignoring %s=%s; expected %s\n", name, value.c_str(), expected.c_str());
}

// An unknown value is named on stderr and leaves the default.
inline bool switch_setting(const char* name, bool by_default) {
  const std::string given = text_setting(name);
  const std::string value = lower_case(given);
  if (value == "1" || value == "on" || value == "true" || value == "yes") return true;
  if (value == "0" || value == "off" || value == "false" || value == "no") return false;
  if (!value.empty()) report_unknown_setting(name, given, "1, on, true, yes, 0, off, false or no");
  return by_default;
}

inline std::uint64_t number_setting(const char* name, std::uint64_t by_default, std::uint64_t least,
                                    std::uint64_t most) {
  const std::string given = text_setting(name);
  const std::optional<std::uint64_t> value = parse_number(given);
  if (value && *value >= least && *value <= most) return *value;
  if (!given.empty())
    report_unknown_setting(name, given,
                           "a number from " + std::to_string(least) + " to " + std::to_string(most));
  return by_default;
}

} // namespace sheaf
