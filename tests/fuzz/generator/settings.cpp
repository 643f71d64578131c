// How a seed's file is compiled and run. Most seeds leave all optimisations on, as users do.
#include "fuzz/generator/dice.hpp"
#include "fuzz/generator/kernel_text.hpp"

#include "compiler/optimisations.hpp"

namespace fuzz {
namespace {

// No kernel has these numbers.
constexpr int compiler_stream = -1;
constexpr int run_time_stream = -2;

} // namespace

std::vector<std::string> compiler_flags(std::uint64_t seed) {
  dice roll(seed, compiler_stream);
  std::vector<std::string> flags{roll.pick({"-O0", "-O1", "-O2", "-O2", "-O3", "-Os", "-Og"})};
  if (roll.one_in(12)) flags.emplace_back("-gline-tables-only");
  if (roll.one_in(4)) flags.emplace_back("--sheaf-device-parse");
  if (roll.one_in(3))
    for (const std::string_view name : sheaf::compiler::optimisation_names)
      if (roll.one_in(3)) flags.push_back("--sheaf-disable=" + std::string(name));
  if (roll.one_in(2)) flags.emplace_back("--sheaf-cpu-real-groups");
  // Most random kernels are all gathers and masks, and would be left scalar.
  if (!roll.one_in(3)) flags.emplace_back("--sheaf-disable=vector-costs");
  return flags;
}

std::vector<std::string> disabled_at_run_time(std::uint64_t seed) {
  dice roll(seed, run_time_stream);
  std::vector<std::string> variables;
  for (const char* name : {"SHEAF_EARLY_LAUNCH", "SHEAF_WIDE_ENTRIES"})
    if (roll.one_in(8)) variables.emplace_back(name);
  return variables;
}

} // namespace fuzz
