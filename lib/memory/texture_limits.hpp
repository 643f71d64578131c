// Which textures a device can have. Each function says what speaks against one, or gives an empty string.
#pragma once

#include "backend/device.hpp"

#include <string>

namespace sheaf::memory {

// "64 x 32 pixels of 4 bytes", or "6 layers of ...".
std::string shape_text(const abi::texture_shape& shape);

std::string obstacle_to_texture(const backend::device& device, const abi::texture_shape& shape);
// To reading and writing it unsampled.
std::string obstacle_to_surface(const backend::device& device, const abi::texture_shape& shape);
// To keeping its pixels in ordinary memory.
std::string obstacle_to_rows(const backend::device& device, const abi::texture_shape& shape);
// Beyond those to its memory.
std::string obstacle_to_view(const backend::device& device, const abi::texture_view& view);

} // namespace sheaf::memory
