#pragma once

#include "tools/inspect/find.hpp"

namespace sheaf::inspect {

std::string text_report(const findings& found);
std::string json_report(const findings& found, const std::string& file);

} // namespace sheaf::inspect
