// Finds the device code in a file.
#pragma once

#include "container/record.hpp"

#include <filesystem>

namespace sheaf::inspect {

struct found_unit {
  std::string member;        // of an archive
  std::uint32_t version = 0; // of the container; zero for a bare CUDA binary
  std::uint64_t id = 0;
  std::string name, source;
  std::vector<container::stored_part> parts; // with their images' bytes, except those that are damaged
};

struct findings {
  std::vector<found_unit> units;
  std::vector<std::string> errors; // of what could not be read; the rest is listed all the same
};

// Takes an object, archive, library, program or bare container, or a CUDA fat binary, cubin or PTX file.
findings find_device_code(const std::filesystem::path& file);

} // namespace sheaf::inspect
