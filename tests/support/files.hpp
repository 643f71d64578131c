#pragma once

#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>

namespace test {

inline std::string read_file(const std::string& path) {
  std::ostringstream bytes;
  if (!(bytes << std::ifstream(path, std::ios::binary).rdbuf()))
    throw std::runtime_error("cannot read " + path);
  return bytes.str();
}

} // namespace test
