// What CMake needs of sheaf++ besides compiling.
#pragma once

#include "tools/driver/words.hpp"

namespace sheaf::driver {

// CMake scans C++20 sources for modules with clang-scan-deps, which reads a command without running it. It
// looks for that tool beside the compiler first, and there finds a link to sheaf++.
bool is_called_as_scanner(std::string_view program);
// Becomes the real scanner. A command of sheaf++ after `--` turns into one of clang, with `sycl_flags`.
[[noreturn]] void run_as_scanner(const words& arguments, const words& sycl_flags);

// A target's precompiled header is in the format of the project's compiler. This reads its text instead.
words with_precompiled_header_as_text(const words& flags);

} // namespace sheaf::driver
