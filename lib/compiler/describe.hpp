// Reads off a flattened kernel what the runtime must know before launching it.
#pragma once

#include "compiler/device_code.hpp"

namespace sheaf::compiler {

root_description describe_site(const kernel_site& site, const source_scan& scan, std::uint64_t unit_id);

// A name for the runtime: the symbol's own, with the unit's id if other files could reuse it.
std::string module_wide_name(const llvm::Function& symbol, std::uint64_t unit_id);

// Adds the root's attributes and aspects to `description`, which may hold those of an earlier parse.
std::optional<problem> describe_root(llvm::Function& root, root_description& description);

} // namespace sheaf::compiler
