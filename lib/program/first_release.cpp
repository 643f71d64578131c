#include "program/first_release.hpp"

#include "container/bytes.hpp"
#include "program/registry.hpp"

#include <algorithm>
#include <span>

namespace sheaf::program {
namespace {

template <typename Predicate> bool any_first_release_unit(Predicate matches) {
  const auto lock = lock_registry();
  for (const auto& module : registered_modules())
    for (const code_unit& unit : module->units()) {
      const abi::unit_descriptor& descriptor = *unit.descriptor;
      const auto version = container::read_at<std::uint32_t>(
          {static_cast<const char*>(descriptor.container), descriptor.container_size},
          offsetof(abi::container_header, version));
      if (version == 1 && matches(descriptor)) return true;
    }
  return false;
}

} // namespace

bool has_first_release_code() {
  return any_first_release_unit([](const abi::unit_descriptor& /*any*/) { return true; });
}

bool is_used_by_first_release(const void* host_object) {
  return any_first_release_unit([&](const abi::unit_descriptor& unit) {
    return std::ranges::count(std::span(unit.host_symbols, unit.host_symbol_count), host_object) != 0;
  });
}

} // namespace sheaf::program
