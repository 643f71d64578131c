#include "cuda/variants/recipes.hpp"

#include "common/failure.hpp"

#include <fmt/ranges.h>

#include <sstream>

namespace sheaf::plugin::cuda {

// A line of numbers for each recipe. A list starts with its length.
std::string write_recipes(std::span<const recipe> recipes) {
  std::string text;
  for (const auto& [facts, fits, is_judged] : recipes) {
    text += fmt::format("{:d} {} {}", is_judged, static_cast<unsigned>(facts.form), facts.bits.size());
    for (const known_bits& each : facts.bits)
      text += fmt::format(" {} {} {}", each.word, each.mask, each.value);
    for (const auto* words : {&facts.read_only, &facts.written})
      text += fmt::format(" {} {}", words->size(), fmt::join(*words, " "));
    text += fmt::format(" {}", fits.size());
    for (const tuning& each : fits)
      text += fmt::format(" {} {}", each.resident_blocks, each.groups_per_block);
    text += '\n';
  }
  return text;
}

std::vector<recipe> read_recipes(const std::string& text, std::uint32_t words) {
  std::istringstream numbers{text};
  const auto next = [&](std::uint64_t most) {
    std::uint64_t number = 0;
    if (!(numbers >> number) || number > most)
      fail(abi::status::invalid_value, "its recipes in the cache are damaged");
    return number;
  };
  const auto next_small = [&](std::uint32_t most) { return static_cast<std::uint32_t>(next(most)); };
  constexpr std::uint32_t most_of_tuning = 64;

  std::vector<recipe> recipes;
  while (!(numbers >> std::ws).eof()) {
    auto& [facts, fits, is_judged] = recipes.emplace_back();
    is_judged = next(1) != 0;
    facts.form = static_cast<kernel_operation::entry_form>(
        next(static_cast<unsigned>(kernel_operation::entry_form::flat)));
    facts.bits.resize(next(words));
    for (known_bits& each : facts.bits) each = {next_small(words - 1), next(UINT64_MAX), next(UINT64_MAX)};
    for (auto* list : {&facts.read_only, &facts.written}) {
      list->resize(next(words));
      for (std::uint32_t& word : *list) word = next_small(words - 1);
    }
    fits.resize(next(most_of_tuning));
    for (tuning& each : fits) each = {next_small(most_of_tuning), next_small(most_of_tuning)};
  }
  return recipes;
}

} // namespace sheaf::plugin::cuda
