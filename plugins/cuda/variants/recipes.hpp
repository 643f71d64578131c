// The variants of one kernel that earlier runs found, in the form that the disk cache keeps. A variant is
// always written anew from its recipe and checked against each launch, so a wrong recipe can only cost time.
#pragma once

#include "cuda/variants/launch_facts.hpp"

#include <string>

namespace sheaf::plugin::cuda {

struct recipe {
  launch_facts facts;
  std::vector<tuning> fits; // once it is judged: the best, or none if the kernel as it is was quickest
  bool is_judged = false;
};

std::string write_recipes(std::span<const recipe> recipes);
// Throws if they are not for launches of that many words.
std::vector<recipe> read_recipes(const std::string& text, std::uint32_t words);

} // namespace sheaf::plugin::cuda
