// All the device code in the process, by module and name.
#pragma once

#include "program/module.hpp"

namespace sheaf::program {

// Guards the modules and all that they own. dlclose takes it, so it is never held across a plugin call.
std::unique_lock<std::mutex> lock_registry();

// These three need the lock.

// In the order in which they were initialised.
using module_list = std::vector<std::unique_ptr<os_module>>;
const module_list& registered_modules();
// os_module::describe_damage, of them all.
std::string damage_in_any_module(abi::name_kind kind, std::string_view name);
// Throws errc::invalid if the part's library has been closed.
os_module& module_of(const code_part& part);

// The functions below take the lock themselves.

// Waits for submitted work, and then makes the kernels refuse to run. No lookup may find them any more.
void retire(const std::vector<std::shared_ptr<loaded_part>>& loaded_parts);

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

} // namespace sheaf::program
