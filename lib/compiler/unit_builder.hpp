// Takes a host module's device code all the way to a unit of images.
#pragma once

#include "compiler/device_code.hpp"
#include "compiler/source_facts.hpp"

namespace sheaf::compiler {

struct built_unit {
  container::unit unit;
  host_symbol_table host_symbols;
};

// Mistakes in the user's kernels are reported as compiler errors, and the unit is then left without parts.
llvm::Expected<built_unit> build_unit(llvm::Module& host, const source_scan& scan, const source_facts& facts,
                                      const options& settings);

} // namespace sheaf::compiler
