// Names the functions of loaded images for perf, which sees only anonymous memory there.
#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace sheaf::plugin::cpu {

// Does nothing unless the program runs under perf, or SHEAF_PERF_MAP asks for it.
void name_for_perf(std::span<const std::byte> code, const std::string& symbol);

} // namespace sheaf::plugin::cpu
