// Inside a plugin a failure is an exception. At the table it becomes a status and a message.
#pragma once

#include <sheaf/plugin.hpp>

#include <fmt/format.h>

#include <array>
#include <cstdio>
#include <stdexcept>

namespace sheaf::plugin {

class failure : public std::runtime_error {
public:
  failure(abi::status code, const std::string& message) : std::runtime_error{message}, code_{code} {}
  abi::status code() const { return code_; }

private:
  abi::status code_;
};

template <class... Values>
[[noreturn, gnu::cold, gnu::noinline]] void fail(abi::status code, fmt::format_string<Values...> message,
                                                 Values&&... values) {
  throw failure{code, fmt::format(message, std::forward<Values>(values)...)};
}

[[noreturn]] inline void fail_unknown(abi::device_query query) {
  fail(abi::status::unsupported, "the plugin knows no device query {}", static_cast<unsigned>(query));
}

// Not a string: exit handlers still call plugins after a thread's destructors have run.
inline thread_local std::array<char, 16384> latest_message{};

inline const char* last_error() { return latest_message.data(); }

inline abi::status report(abi::status code, const char* message) noexcept {
  std::snprintf(latest_message.data(), latest_message.size(), "%s", message);
  return code;
}

inline abi::status report_current_exception() noexcept {
  try {
    throw;
  } catch (const failure& error) {
    return report(error.code(), error.what());
  } catch (const std::bad_alloc&) {
    return report(abi::status::out_of_memory, "the host is out of memory");
  } catch (const std::exception& error) {
    return report(abi::status::failed, error.what());
  }
}

} // namespace sheaf::plugin
