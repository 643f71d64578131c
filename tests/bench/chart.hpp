// Draws the rows of a report.
#pragma once

#include "harness.hpp"

namespace bench {

// An SVG picture with a bar for the ratio of each row that is a time and has a baseline.
std::string chart_of(const std::string& machine, const std::vector<row>& rows);

} // namespace bench
