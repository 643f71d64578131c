#include "compiler/optimisations.hpp"

#include "compiler/options.hpp"

#include <llvm/ADT/STLExtras.h>

namespace sheaf::compiler {

using namespace llvm;

namespace {

constexpr std::string_view every_optimisation = "all";

const std::vector<std::string>& disabled_names() {
  static const std::vector<std::string> names = read_options().disabled_optimisations;
  return names;
}

} // namespace

bool is_enabled(optimisation which) {
  return !is_contained(disabled_names(), every_optimisation) &&
         !is_contained(disabled_names(), optimisation_names[static_cast<std::size_t>(which)]);
}

std::optional<std::string> check_optimisation_names() {
  for (const std::string& name : disabled_names()) {
    if (name == every_optimisation || is_contained(optimisation_names, name)) continue;
    std::string message = "unknown optimisation '" + name + "' in --sheaf-disable; the names are ";
    for (const std::string_view known : optimisation_names) message.append(known).append(", ");
    return message.append("and ").append(every_optimisation);
  }
  return std::nullopt;
}

} // namespace sheaf::compiler
