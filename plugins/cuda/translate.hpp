// Translates a command once, for streams and graphs alike.
#pragma once

#include "cuda/device.hpp"
#include "cuda/operation.hpp"

namespace sheaf::plugin::cuda {

// A kernel node takes any update, which a memset node does not.
enum class fill_method : std::uint8_t { cheapest, kernel };

// The context is current. Launches, copies and fills give their operations; other commands, and those
// of size zero, give none. A command that is unknown or does not fit the device throws before its first
// operation.
void translate(device& gpu, const abi::command& command, fill_method fills, operation_sink& sink);

} // namespace sheaf::plugin::cuda
