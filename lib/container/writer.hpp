// Stores a unit in the format of <sheaf/image_format.hpp>.
#pragma once

#include "container/unit.hpp"

#include <optional>

namespace sheaf::container {

// Equal units give equal bytes, a multiple of 16 long. With a level, images that shrink are compressed.
std::string write_unit(const unit& contents, std::optional<int> zstd_level);

} // namespace sheaf::container
