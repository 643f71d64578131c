// ONEAPI_DEVICE_SELECTOR: terms such as "cuda:0,1" or "!*:cpu", joined by ';'.
#pragma once

#include <sheaf/plugin.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::backend {

class device_filter {
public:
  // Throws errc::invalid for a malformed `text`. `installed` names the plugins that are present.
  device_filter(std::string text, std::vector<std::string> installed);

  // False if no device of the back end can pass, so that it need not be started.
  bool may_admit(std::string_view backend) const;
  bool admits(std::string_view backend, abi::device_type type, unsigned ordinal) const;

  const std::string& text() const noexcept { return text_; }

private:
  // One device pattern of one term. An empty member matches everything.
  struct rule {
    bool excludes = false;
    std::string backend;
    std::string type;
    std::optional<std::uint64_t> ordinal;

    bool covers(std::string_view name) const { return backend.empty() || backend == name; }
  };

  void parse_term(std::string_view term);
  std::string parse_backend(std::string_view name) const;
  void parse_device(std::string_view pattern, rule& into) const;
  [[noreturn]] void refuse(const std::string& reason) const;

  std::string text_;
  std::vector<std::string> backends_;
  std::vector<rule> rules_;
};

} // namespace sheaf::backend
