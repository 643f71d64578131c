// A place in a checked kernel, with the calls that lead there. Equal places are one object.
#pragma once

#include <sheaf/cpu_debug.hpp>

#include <fmt/format.h>

#include <map>

namespace sheaf::plugin::cpu {

class call_path {
public:
  call_path() = default;
  call_path(call_path* caller, const abi::debug_site* site) : caller_{caller}, site_{site} {}

  call_path* caller() const { return caller_; }
  call_path* to(const abi::debug_site* site) { return &callees_.try_emplace(site, this, site).first->second; }

  std::string describe() const {
    if (site_ == nullptr) return "in Sheaf's own code";
    std::string text;
    for (const call_path* step = this; step->site_ != nullptr; step = step->caller_)
      text += fmt::format("{} {}:{}:{}", step == this ? "at" : ", called from", step->site_->file_name,
                          step->site_->line, step->site_->column);
    return text;
  }

private:
  call_path* caller_ = nullptr;
  const abi::debug_site* site_ = nullptr;
  std::map<const abi::debug_site*, call_path> callees_;
};

} // namespace sheaf::plugin::cpu
