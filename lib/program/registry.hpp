// All the device code in the process, by module and name.
#pragma once

#include "program/module.hpp"

namespace sheaf::program {

// Guards the modules and all that they own. dlclose takes it, so it is never held across a plugin call.
std::unique_lock<std::mutex> lock_registry();

// With the lock held. Throws errc::invalid if the part's library has been closed.
os_module& module_of(const code_part& part);

// The functions below take the lock themselves.

// Every copy of the entry that a slot names. Throws if there is none.
std::vector<kernel_place> find_entry(const abi::kernel_slot* slot);
// The kernel of that name in the slot's module, else in the first other module that has one, else null.
std::shared_ptr<const kernel_identity> find_identity(const abi::kernel_slot* slot);
// The same, but it throws where there is none, or a clash.
std::shared_ptr<const kernel_identity> get_identity(const abi::kernel_slot* slot);

// The parts that have kernels, without those loaded from memory.
std::vector<std::shared_ptr<code_part>> all_kernel_parts();
// One part of each unit, which shows the targets that the unit was compiled for.
std::vector<std::shared_ptr<code_part>> sample_parts();
// One for each kernel of the part; none once it has been unloaded.
std::vector<std::shared_ptr<const kernel_identity>> identities_in(const std::shared_ptr<code_part>& part);

// The part itself, then those that define what it imports, and so on. Throws errc::build for a function
// that nothing defines.
std::vector<std::shared_ptr<code_part>> parts_to_link(const std::shared_ptr<code_part>& part);

// The binaries attached under a unit id. Throws errc::invalid unless exactly one module has it.
std::vector<std::shared_ptr<code_part>> attached_parts(std::string_view unit_name);
// Copies a fat binary, cubin or PTX. It is unloaded by a later call, once nothing refers to it.
std::shared_ptr<code_part> add_binary(std::string_view bytes);

} // namespace sheaf::program
