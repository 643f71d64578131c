// What the plugin keeps on disk for a kind of card and a driver.
#pragma once

#include "cuda/device.hpp"

#include <optional>

namespace sheaf::plugin::cuda {

std::optional<std::string> recall(const device& gpu, std::string_view key);
void remember(const device& gpu, std::string_view key, std::string_view value);

// The cubin of the PTX, which is also its key. `what` names it in the log.
std::string compile_or_recall(device& gpu, const std::string& ptx, std::string_view what);

} // namespace sheaf::plugin::cuda
