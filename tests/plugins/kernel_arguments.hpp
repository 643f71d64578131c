// The argument blocks of the kernels in kernels.cpp.
#pragma once

namespace test {

struct pointer_and_value {
  unsigned* data;
  unsigned value;
};

struct mirror_arguments {
  unsigned* data;
  unsigned active; // items from this one on return before the barrier
  unsigned offset; // in local memory, in words
};

struct alignas(64) large_arguments {
  unsigned* sum;
  unsigned values[7900];
};

} // namespace test
