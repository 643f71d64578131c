// Parses the source again, as a device compiler would, for files that test the device's macros.
#pragma once

#include "compiler/source_facts.hpp"
#include "compiler/target.hpp"

namespace sheaf::compiler {

// Whether a parse has the host's long double, and its __SSE2__, __AVX2__ and their kin. With them, types have
// the host's layouts for sure. Without them, libraries take their portable branches, and a GPU's long double
// is a double.
enum class host_traits { kept, dropped };

struct parsed_source {
  std::string bitcode; // only what kernels and exported functions reach, and the macros that the source names
  std::string messages; // of #warning
  std::string error;    // empty if it compiled
};

// A null `device` asks for the host's triple and calling convention. Several threads may call these at once.
parsed_source parse_as_device_code(const source_facts& facts, const target* device, host_traits traits);

// The tokens that the device's parse would see, which cost far less than that parse. Nothing after an error.
std::optional<std::string> preprocess_as_device_code(const source_facts& facts, const target& device);

} // namespace sheaf::compiler
