// The libFuzzer target; doc/image-format.md says how to run it.
#include "read_anything.hpp"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::string bytes(data, data + size);
  if (!test::read_anything({reinterpret_cast<const char*>(data), size})) std::abort();
  if (bytes.starts_with("SHEAF")) {
    test::reseal(bytes);
    if (!test::read_anything(bytes)) std::abort();
  }
  return 0;
}
