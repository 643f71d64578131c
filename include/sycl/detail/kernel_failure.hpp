// Stops a kernel that misuses a function, with a message, also under NDEBUG.
#pragma once

// NOLINTNEXTLINE(readability-redundant-declaration): under NDEBUG, <cassert> may leave it out
extern "C" void __assert_fail(const char*, const char*, unsigned, const char*) noexcept
    __attribute__((noreturn));

namespace sycl::detail {

// `rule` says what should have held.
[[noreturn]] inline void fail_kernel(const char* function, const char* rule) noexcept {
  __assert_fail(rule, "SYCL", 0, function);
}

} // namespace sycl::detail
