// How the runtime refuses things.
#pragma once

#include <sycl/exception.hpp>

#include <fmt/format.h>

namespace sheaf {

using sycl::errc;

// Throws a sycl::exception. The message names the cause and, where there is one, the limit.
template <typename... Arguments>
[[noreturn, gnu::cold, gnu::noinline]] void fail(errc code, fmt::format_string<Arguments...> format,
                                                 Arguments&&... arguments) {
  throw sycl::exception(code, fmt::format(format, std::forward<Arguments>(arguments)...));
}

} // namespace sheaf
