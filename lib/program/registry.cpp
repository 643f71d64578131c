#include "program/registry.hpp"

#include "backend/runtime.hpp"
#include "container/names.hpp"
#include "program/device_global.hpp"
#include "support/error.hpp"

#include <algorithm>

namespace sheaf::program {
namespace {

struct code_registry {
  std::mutex mutex;
  module_list modules;
};

// Never destroyed: modules unregister after every destructor has run.
code_registry& registry() {
  static auto* const instance = new code_registry;
  return *instance;
}

std::atomic<void (*)() noexcept> wait_for_submitted_work = nullptr;

void finish_submitted_work() {
  if (const auto wait = wait_for_submitted_work.load(); wait != nullptr && !backend::has_exited()) wait();
}

void unload_module(abi::module_anchor& anchor) {
  std::unique_ptr<os_module> gone;
  std::vector<std::shared_ptr<loaded_part>> loaded_parts;
  {
    const std::scoped_lock lock(registry().mutex);
    auto& modules = registry().modules;
    const auto found =
        std::ranges::find_if(modules, [&](const auto& each) { return each.get() == anchor.module; });
    if (found == modules.end()) return;
    for (const auto& each : modules) each->take_loaded_parts((*found)->id(), loaded_parts);
    gone = std::move(*found);
    modules.erase(found);
    gone->disown_parts();
    anchor.module = nullptr;
  }
  retire(loaded_parts);
  const auto globals = take_device_globals(*gone);
  if (!globals.empty()) finish_submitted_work();
  for (const auto& each : globals) each->unload();
}

os_module* module_of_slot(const abi::kernel_slot* slot) {
  if (slot == nullptr)
    fail(errc::kernel_not_supported,
         "this kernel has no device code, because its source file was compiled without Sheaf's compiler "
         "plugin; compile it with sheaf++, or through add_sycl_to_target in CMake");
  return static_cast<os_module*>(slot->anchor->module);
}

} // namespace

std::unique_lock<std::mutex> lock_registry() {
  backend::refuse_forked_child();
  return std::unique_lock(registry().mutex);
}

const module_list& registered_modules() { return registry().modules; }

std::string damage_in_any_module(abi::name_kind kind, std::string_view name) {
  std::string text;
  for (const auto& module : registry().modules) text += module->describe_damage(kind, name);
  return text;
}

os_module& module_of(const code_part& part) {
  if (part.module == nullptr)
    fail(errc::invalid, "the library that held the device code of {} has been closed", part.source);
  return *part.module;
}

void wait_before_unloading(void (*wait)() noexcept) { wait_for_submitted_work = wait; }

void retire(const std::vector<std::shared_ptr<loaded_part>>& loaded_parts) {
  if (loaded_parts.empty()) return;
  finish_submitted_work();
  const std::scoped_lock lock(registry().mutex);
  for (const auto& each : loaded_parts)
    for (const auto& [index, kernel] : each->kernels) kernel->unloaded.store(true, std::memory_order_release);
}

std::vector<kernel_place> find_entry(const abi::kernel_slot* slot) {
  const auto lock = lock_registry();
  os_module* const module = module_of_slot(slot);
  if (module == nullptr)
    fail(errc::invalid, "kernel {} cannot run: its library is being closed, or the program is ending",
         container::readable_kernel_name(slot->name));
  auto places = module->find_kernels(abi::name_kind::entry, slot->name);
  if (places.empty())
    fail(errc::invalid, "no usable device code holds kernel {}{}",
         container::readable_kernel_name(slot->name),
         module->describe_damage(abi::name_kind::entry, slot->name));
  return places;
}

std::shared_ptr<const kernel_identity> find_identity(const abi::kernel_slot* slot) {
  const auto lock = lock_registry();
  const auto identity_in = [&](os_module* module) -> std::shared_ptr<const kernel_identity> {
    if (module == nullptr) return nullptr;
    const auto places = module->find_kernels(abi::name_kind::kernel, slot->name);
    return places.empty() ? nullptr : module->identity_of(places.front());
  };
  if (auto own = identity_in(module_of_slot(slot))) return own;
  for (const auto& module : registry().modules)
    if (auto other = identity_in(module.get())) return other;
  return nullptr;
}

std::shared_ptr<const kernel_identity> get_identity(const abi::kernel_slot* slot) {
  auto identity = find_identity(slot);
  if (!identity) {
    const auto lock = lock_registry();
    fail(errc::invalid, "the program has no kernel named {}{}", container::readable_kernel_name(slot->name),
         damage_in_any_module(abi::name_kind::kernel, slot->name));
  }
  if (!identity->clash.empty()) fail(errc::invalid, "{}", identity->clash);
  return identity;
}

std::vector<std::shared_ptr<code_part>> all_kernel_parts() {
  const auto lock = lock_registry();
  std::vector<std::shared_ptr<code_part>> parts;
  for (const auto& module : registry().modules)
    for (code_unit& unit : module->units())
      for (auto& part : module->parts_of(unit))
        if (!part->contents.kernels.empty()) parts.push_back(std::move(part));
  return parts;
}

std::vector<std::shared_ptr<code_part>> sample_parts() {
  const auto lock = lock_registry();
  std::vector<std::shared_ptr<code_part>> parts;
  for (const auto& module : registry().modules)
    for (code_unit& unit : module->units())
      if (auto part = module->read_part(unit, 0)) parts.push_back(*part);
  return parts;
}

std::vector<std::shared_ptr<const kernel_identity>> identities_in(const std::shared_ptr<code_part>& part) {
  const auto lock = lock_registry();
  std::vector<std::shared_ptr<const kernel_identity>> identities;
  for (std::size_t index = 0; part->module != nullptr && index < part->contents.kernels.size(); ++index)
    identities.push_back(part->module->identity_of({part, index}));
  return identities;
}

} // namespace sheaf::program

// Reads nothing of the container, so that it costs the same for any number of kernels.
void __sheaf_register(const sheaf::abi::unit_descriptor* unit) noexcept {
  using namespace sheaf::program;
  if (sheaf::backend::is_forked_child()) return;
  const std::scoped_lock lock(registry().mutex);
  if (unit->anchor->module == nullptr)
    unit->anchor->module = registry().modules.emplace_back(std::make_unique<os_module>()).get();
  static_cast<os_module*>(unit->anchor->module)->add_unit(unit);
}

// None of the module's code runs any more, so the first unit's call unloads them all.
void __sheaf_unregister(const sheaf::abi::unit_descriptor* unit) noexcept {
  if (!sheaf::backend::is_forked_child()) sheaf::program::unload_module(*unit->anchor);
}
