#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/last_resort.hpp>

#include <type_traits>
#if __cplusplus >= 202002L
#include <bit>
#endif

namespace sycl {

// Not std::bit_cast itself, which a half would then bring to every unqualified call.
template <typename To, typename From, int... None>
constexpr std::enable_if_t<
    sizeof(To) == sizeof(From) && std::is_trivially_copyable_v<To> && std::is_trivially_copyable_v<From>, To>
bit_cast(const From& from, detail::last_resort<None>...) noexcept {
  return __builtin_bit_cast(To, from);
}

} // namespace sycl

#include <sycl/detail/epilogue.hpp>
