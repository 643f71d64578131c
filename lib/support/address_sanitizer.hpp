// The functions of AddressSanitizer's runtime, which are null unless the program has it.
#pragma once

#include <cstddef>

extern "C" {
// NOLINTBEGIN(readability-redundant-declaration)
#define SHEAF_IF_PRESENT __attribute__((weak, visibility("default")))
SHEAF_IF_PRESENT void __sanitizer_start_switch_fiber(void** fake_stack, const void* bottom, std::size_t size);
SHEAF_IF_PRESENT void __sanitizer_finish_switch_fiber(void* fake_stack, const void** bottom,
                                                      std::size_t* size);
SHEAF_IF_PRESENT void __sanitizer_symbolize_pc(void* code, const char* format, char* text, std::size_t size);
SHEAF_IF_PRESENT void __asan_unpoison_memory_region(const volatile void* address, std::size_t size);
#undef SHEAF_IF_PRESENT
// NOLINTEND(readability-redundant-declaration)
}

namespace sheaf {

inline bool has_address_sanitizer() { return __asan_unpoison_memory_region != nullptr; }

} // namespace sheaf
