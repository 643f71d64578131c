#include "backend/device_filter.hpp"

#include "backend/names.hpp"
#include "support/error.hpp"
#include "support/settings.hpp"

#include <fmt/ranges.h>

namespace sheaf::backend {
namespace {

std::vector<std::string_view> split_and_trim(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    parts.push_back(trim(text.substr(0, end)));
  }
  return parts;
}

} // namespace

device_filter::device_filter(std::string text, std::vector<std::string> installed)
    : text_(std::move(text)), backends_(std::move(installed)) {
  const std::string lowered = lower_case(text_);
  for (const std::string_view term : split_and_trim(lowered, ';'))
    if (!term.empty()) parse_term(term);
  if (rules_.empty() && !text_.empty()) refuse("it has no terms");
  // Exclusions alone mean "everything else".
  if (std::ranges::all_of(rules_, &rule::excludes)) rules_.emplace_back();
}

void device_filter::parse_term(std::string_view term) {
  rule common;
  common.excludes = term.starts_with('!');
  const std::vector<std::string_view> sides = split_and_trim(term.substr(common.excludes ? 1 : 0), ':');
  if (sides.size() != 2)
    refuse(
        fmt::format("'{}' needs one colon between a back end and its devices, as in cuda:0 or *:cpu", term));
  common.backend = parse_backend(sides[0]);
  for (const std::string_view pattern : split_and_trim(sides[1], ','))
    parse_device(pattern, rules_.emplace_back(common));
}

std::string device_filter::parse_backend(std::string_view name) const {
  if (name == "*") return {};
  if (name == backend_name(sycl::backend::ext_oneapi_native_cpu))
    return std::string(backend_name(sycl::backend::ext_sheaf_cpu));
  if (name.empty()) refuse("a back end is missing before a colon");
  // DPC++'s other back ends are valid names that match nothing, so that its users' settings still work.
  if (std::ranges::count(backend_names, name) + std::ranges::count(backends_, name) == 0)
    refuse(fmt::format("'{}' is not a back end; use * or one of: {}", name, fmt::join(backends_, ", ")));
  return std::string(name);
}

void device_filter::parse_device(std::string_view pattern, rule& into) const {
  if (pattern == "*") return;
  if (pattern == "cpu" || pattern == "gpu" || pattern == "acc" || pattern == "fpga") {
    into.type = pattern;
    return;
  }
  if (pattern.empty()) refuse("a device is missing after a colon or comma");
  if (pattern.find('.') != std::string_view::npos)
    refuse(fmt::format("'{}' names a sub-device, and no device has any", pattern));
  into.ordinal = parse_number(pattern);
  if (!into.ordinal)
    refuse(fmt::format("'{}' is not a device; use *, cpu, gpu or a number from sheaf-ls", pattern));
}

void device_filter::refuse(const std::string& reason) const {
  fail(errc::invalid, "ONEAPI_DEVICE_SELECTOR is '{}', but {}", text_, reason);
}

bool device_filter::may_admit(std::string_view backend) const {
  bool wanted = false;
  for (const rule& each : rules_) {
    if (!each.covers(backend)) continue;
    if (each.excludes && each.type.empty() && !each.ordinal) return false;
    wanted = wanted || !each.excludes;
  }
  return wanted;
}

bool device_filter::admits(std::string_view backend, abi::device_type type, unsigned ordinal) const {
  const std::string_view type_name = type == abi::device_type::cpu ? "cpu" : "gpu";
  bool wanted = false;
  for (const rule& each : rules_) {
    if (!each.covers(backend) || (!each.type.empty() && each.type != type_name) ||
        each.ordinal.value_or(ordinal) != ordinal)
      continue;
    if (each.excludes) return false;
    wanted = true;
  }
  return wanted;
}

} // namespace sheaf::backend
