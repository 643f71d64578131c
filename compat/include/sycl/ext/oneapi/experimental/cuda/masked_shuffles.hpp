// PTX's shfl.sync on 32 bits, for code under __NVPTX__. The last argument is the instruction's own.
#pragma once

#include <cstdint>

#define SHEAF_MASKED_SHUFFLE(mode)                                                                           \
  template <class T>                                                                                         \
  T cuda_shfl_sync_##mode##_i32(std::uint32_t members, T value, int operand, int bounds) {                   \
    std::uint32_t words[(sizeof(T) + 3) / 4] = {};                                                           \
    __builtin_memcpy(words, &value, sizeof(T));                                                              \
    for (std::uint32_t& word : words)                                                                        \
      asm volatile("shfl.sync." #mode ".b32 %0, %0, %1, %2, %3;"                                             \
                   : "+r"(word)                                                                              \
                   : "r"(operand), "r"(bounds), "r"(members));                                               \
    __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));                                          \
    return value;                                                                                            \
  }

SHEAF_MASKED_SHUFFLE(idx)
SHEAF_MASKED_SHUFFLE(up)
SHEAF_MASKED_SHUFFLE(down)
SHEAF_MASKED_SHUFFLE(bfly)
#undef SHEAF_MASKED_SHUFFLE
