// Starts other programs. No argument ever passes through a shell.
#pragma once

#include "tools/driver/words.hpp"

#include <optional>

namespace sheaf::driver {

// What the command prints on standard output, or nothing if it cannot start or fails.
std::optional<std::string> output_of(const words& command);

// Replaces this process by the command.
[[noreturn]] void become(const words& command);

} // namespace sheaf::driver
