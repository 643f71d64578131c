// How the runtime refuses things.
#pragma once

#include <sycl/exception.hpp>

#include <fmt/format.h>

namespace sheaf {

using sycl::errc;

[[noreturn, gnu::cold]] void throw_formatted(errc code, fmt::string_view format, fmt::format_args arguments);

// Throws a sycl::exception. The message names the cause and, where there is one, the limit.
template <typename... Arguments>
[[noreturn]] void fail(errc code, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw_formatted(code, format, fmt::make_format_args(arguments...));
}

} // namespace sheaf
