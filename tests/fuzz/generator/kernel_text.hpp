// All that a seed decides. A kernel depends only on the seed and its own number, so it can be written alone.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace fuzz {

// The struct kernel_NUMBER, for case_of in on_device.hpp.
std::string kernel_text(std::uint64_t seed, int number);

std::vector<std::string> compiler_flags(std::uint64_t seed);
// Environment variables to set to "off".
std::vector<std::string> disabled_at_run_time(std::uint64_t seed);

} // namespace fuzz
