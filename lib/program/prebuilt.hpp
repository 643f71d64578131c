// Device code that another compiler made: attached to an object file, or given at run time.
#pragma once

#include "program/module.hpp"

namespace sheaf::program {

// The binaries attached under a unit id. Throws errc::invalid unless exactly one module has it.
std::vector<std::shared_ptr<code_part>> attached_parts(std::string_view unit_name);
// Copies a fat binary, cubin or PTX. It is unloaded by a later call, once nothing refers to it.
std::shared_ptr<code_part> add_binary(std::string_view bytes);

} // namespace sheaf::program
