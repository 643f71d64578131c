#include "program/registry.hpp"

#include "backend/runtime.hpp"
#include "container/foreign.hpp"
#include "container/names.hpp"
#include "container/writer.hpp"
#include "program/device_global.hpp"
#include "support/error.hpp"

#include <algorithm>
#include <list>
#include <set>
#include <span>

namespace sheaf::program {
namespace {

// A binary given at run time, dressed as a module of one unit.
struct memory_binary {
  std::string container;
  abi::unit_descriptor descriptor{};
  std::unique_ptr<os_module> module;
  std::shared_ptr<code_part> part;
};

struct code_registry {
  std::mutex mutex;
  std::uint64_t last_module_id = 0;
  std::vector<std::unique_ptr<os_module>> modules; // in the order in which they were initialised
  std::list<memory_binary> binaries;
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

// Call it with no lock held, once no lookup can find the executables.
void retire(const std::vector<std::shared_ptr<executable>>& executables) {
  if (executables.empty()) return;
  finish_submitted_work();
  const std::scoped_lock lock(registry().mutex);
  for (const auto& each : executables)
    for (const auto& [index, kernel] : each->kernels) kernel->unloaded.store(true, std::memory_order_release);
}

void unload_module(abi::module_anchor& anchor) {
  std::unique_ptr<os_module> gone;
  std::vector<std::shared_ptr<executable>> executables;
  {
    const std::scoped_lock lock(registry().mutex);
    auto& modules = registry().modules;
    const auto found =
        std::ranges::find_if(modules, [&](const auto& each) { return each.get() == anchor.module; });
    if (found == modules.end()) return;
    for (const auto& each : modules) each->take_executables((*found)->id(), executables);
    gone = std::move(*found);
    modules.erase(found);
    gone->disown_parts();
    anchor.module = nullptr;
  }
  retire(executables);
  const auto globals = take_device_globals(*gone);
  if (!globals.empty()) finish_submitted_work();
}

// Only the registry and the binary's own module still refer to it.
bool is_unused(const memory_binary& binary) {
  return binary.part.use_count() == 2 && std::ranges::all_of(binary.part->executables, [](const auto& each) {
           return std::ranges::all_of(each->kernels,
                                      [](const auto& kernel) { return kernel.second.use_count() == 1; });
         });
}

// A destructor cannot do this: it would have to wait for work, on whichever thread dropped the last use.
void unload_unused_binaries() {
  std::vector<std::shared_ptr<executable>> executables;
  {
    const auto lock = lock_registry();
    registry().binaries.remove_if([&](const memory_binary& binary) {
      if (!is_unused(binary)) return false;
      binary.module->take_executables(binary.module->id(), executables);
      binary.module->disown_parts();
      return true;
    });
  }
  retire(executables);
}

os_module* module_of_slot(const abi::kernel_slot* slot) {
  if (slot == nullptr)
    fail(errc::kernel_not_supported,
         "this kernel has no device code, because its source file was compiled without Sheaf's compiler "
         "plugin; compile it with sheaf++, or through add_sycl_to_target in CMake");
  return static_cast<os_module*>(slot->anchor->module);
}

// Of several libraries that define a function, the host's linker has chosen one, which it shows by the
// addresses that it gave the importer.
std::shared_ptr<code_part> find_exporter_for(const code_part& importer, const std::string& symbol) {
  if (auto own = module_of(importer).find_exporter(symbol)) return own;
  const std::span addresses(importer.unit->descriptor->host_symbols,
                            importer.unit->descriptor->host_symbol_count);
  std::shared_ptr<code_part> first;
  for (const auto& module : registry().modules) {
    auto exporter = module->find_exporter(symbol);
    if (!exporter) continue;
    if (std::ranges::any_of(addresses, [&](const void* each) { return module->holds_address(each); }))
      return exporter;
    if (!first) first = std::move(exporter);
  }
  return first;
}

std::string damage_in_any_module(abi::name_kind kind, std::string_view name) {
  std::string text;
  for (const auto& module : registry().modules) text += module->describe_damage(kind, name);
  return text;
}

} // namespace

std::unique_lock<std::mutex> lock_registry() {
  backend::refuse_forked_child();
  return std::unique_lock(registry().mutex);
}

os_module& module_of(const code_part& part) {
  if (part.module == nullptr)
    fail(errc::invalid, "the library that held the device code of {} has been closed", part.source);
  return *part.module;
}

void wait_before_unloading(void (*wait)() noexcept) { wait_for_submitted_work = wait; }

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

std::vector<std::shared_ptr<code_part>> parts_to_link(const std::shared_ptr<code_part>& part) {
  const auto lock = lock_registry();
  std::vector<std::shared_ptr<code_part>> parts;
  std::set<std::string_view> defined;
  const auto add = [&](const std::shared_ptr<code_part>& more) {
    parts.push_back(more);
    defined.insert(more->contents.exports.begin(), more->contents.exports.end());
  };
  add(part);
  for (std::size_t next = 0; next < parts.size(); ++next) { // NOLINT(modernize-loop-convert): it grows
    const code_part& importer = *parts[next];
    for (const std::string& symbol : importer.contents.imports) {
      if (defined.contains(symbol)) continue;
      const auto exporter = find_exporter_for(importer, symbol);
      if (!exporter)
        fail(errc::build,
             "device code in {} calls {}, which no loaded module defines for devices; mark its definition "
             "SYCL_EXTERNAL and compile it with sheaf++{}",
             importer.source, container::demangled(symbol),
             damage_in_any_module(abi::name_kind::exported_function, symbol));
      add(exporter);
    }
  }
  return parts;
}

std::vector<std::shared_ptr<code_part>> attached_parts(std::string_view unit_name) {
  const auto lock = lock_registry();
  std::vector<std::shared_ptr<code_part>> parts;
  for (const auto& module : registry().modules)
    for (code_unit& unit : module->units()) {
      if (unit_name.empty() || !unit.reader() || unit.reader()->name() != unit_name) continue;
      for (auto& part : module->parts_of(unit)) {
        const auto& kernels = part->contents.kernels;
        if (kernels.empty() || kernels.front().kind != abi::kernel_kind::foreign) continue;
        if (!parts.empty() && parts.front()->unit != &unit)
          fail(errc::invalid, "binaries are attached under the unit id '{}' to both {} and {}", unit_name,
               parts.front()->source, part->source);
        parts.push_back(std::move(part));
      }
    }
  if (parts.empty())
    fail(errc::invalid, "no usable binary is attached to the program under the unit id '{}'{}", unit_name,
         damage_in_any_module(abi::name_kind::kernel, {}));
  return parts;
}

std::shared_ptr<code_part> add_binary(std::string_view bytes) {
  auto contents = container::read_foreign_binary(bytes);
  if (!contents) fail(errc::invalid, "the binary cannot be used: {}", contents.error().message);
  std::string stored = container::write_unit({0, {}, "a binary from memory", {*contents}}, std::nullopt);
  unload_unused_binaries();

  const auto lock = lock_registry();
  memory_binary& binary = registry().binaries.emplace_back();
  binary.container = std::move(stored);
  binary.descriptor.container = binary.container.data();
  binary.descriptor.container_size = binary.container.size();
  binary.module = std::make_unique<os_module>(++registry().last_module_id);
  binary.module->add_unit(&binary.descriptor);
  binary.part = binary.module->parts_of(binary.module->units().front()).at(0);
  return binary.part;
}

} // namespace sheaf::program

// Reads nothing of the container, so that it costs the same for any number of kernels.
void __sheaf_register(const sheaf::abi::unit_descriptor* unit) noexcept {
  using namespace sheaf::program;
  if (sheaf::backend::is_forked_child()) return;
  const std::scoped_lock lock(registry().mutex);
  if (unit->anchor->module == nullptr)
    unit->anchor->module =
        registry().modules.emplace_back(std::make_unique<os_module>(++registry().last_module_id)).get();
  static_cast<os_module*>(unit->anchor->module)->add_unit(unit);
}

// None of the module's code runs any more, so the first unit's call unloads them all.
void __sheaf_unregister(const sheaf::abi::unit_descriptor* unit) noexcept {
  if (!sheaf::backend::is_forked_child()) sheaf::program::unload_module(*unit->anchor);
}
