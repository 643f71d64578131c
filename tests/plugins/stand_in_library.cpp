// Built as libcuda.so.1. Every function is found through this one, so the test that loads it is the driver.
#include <cstdint>

extern "C" {
int (*stand_in_lookup)(const char* name, void** function, int version) = nullptr;

int cuGetProcAddress_v2(const char* name, void** function, int version, std::uint64_t /*flags*/,
                        void* /*outcome*/) {
  return stand_in_lookup(name, function, version);
}
}
