// Files of arguments, named as @FILE and quoted as gcc and clang expect.
#pragma once

#include "tools/driver/words.hpp"

namespace sheaf::driver {

// An @FILE that cannot be read stays as it is, for clang to report.
words expand_response_files(const words& arguments);

std::string to_response_file(const words& arguments);

} // namespace sheaf::driver
