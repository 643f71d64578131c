#pragma once

#include <sheaf/plugin.hpp>

namespace sheaf::plugin::cuda {

// From the best: a cubin for this GPU, one for an older GPU of its generation, the newest PTX that
// the driver compiles, and a fat binary of unknown contents. Zero if the image cannot run.
std::uint32_t rank_image(const abi::image_view& image, std::uint32_t capability, int driver_version);

} // namespace sheaf::plugin::cuda
