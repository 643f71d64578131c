// SHEAF_LOG=1 explains decisions on stderr. Header-only, so that plugins can use it.
#pragma once

#include "support/settings.hpp"

#include <fmt/format.h>

namespace sheaf {

inline bool log_enabled() {
  static const bool enabled = switch_setting("SHEAF_LOG", false);
  return enabled;
}

// One write a line, so that threads and ranks do not interleave.
template <typename... Arguments> void log(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  if (!log_enabled()) return;
  const std::string line = "sheaf: " + fmt::format(format, std::forward<Arguments>(arguments)...) + "\n";
  (void)std::fputs(line.c_str(), stderr);
}

} // namespace sheaf
