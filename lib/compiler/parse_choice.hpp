// Decides which parse of the source each target's images come from, and makes those parses.
#pragma once

#include "compiler/device_code.hpp"
#include "compiler/source_facts.hpp"
#include "compiler/target.hpp"

namespace sheaf::compiler {

struct chosen_parses {
  // The first has the host's triple. Each of the others serves the targets that see the same source.
  std::vector<device_code> parses;
  std::vector<std::size_t> index_by_target;
};

llvm::Expected<chosen_parses> choose_parses(llvm::Module& host, const source_scan& scan,
                                            const source_facts& facts, const target_list& targets,
                                            const options& settings);

} // namespace sheaf::compiler
