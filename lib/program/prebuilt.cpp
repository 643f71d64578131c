#include "program/prebuilt.hpp"

#include "container/foreign.hpp"
#include "container/writer.hpp"
#include "program/registry.hpp"
#include "support/error.hpp"

#include <algorithm>
#include <list>

namespace sheaf::program {
namespace {

// A binary given at run time, dressed as a module of one unit.
struct memory_binary {
  std::string container;
  abi::unit_descriptor descriptor{};
  std::unique_ptr<os_module> module;
  std::shared_ptr<code_part> part;
};

// Guarded by the registry's lock, and never destroyed.
std::list<memory_binary>& memory_binaries() {
  static auto* const binaries = new std::list<memory_binary>;
  return *binaries;
}

// Only the binary and its own module still refer to it.
bool is_unused(const memory_binary& binary) {
  return binary.part.use_count() == 2 && std::ranges::all_of(binary.part->loaded_parts, [](const auto& each) {
           return std::ranges::all_of(each->kernels,
                                      [](const auto& kernel) { return kernel.second.use_count() == 1; });
         });
}

// A destructor cannot do this: it would have to wait for work, on whichever thread dropped the last use.
void unload_unused_binaries() {
  std::vector<std::shared_ptr<loaded_part>> loaded_parts;
  {
    const auto lock = lock_registry();
    memory_binaries().remove_if([&](const memory_binary& binary) {
      if (!is_unused(binary)) return false;
      binary.module->take_loaded_parts(binary.module->id(), loaded_parts);
      binary.module->disown_parts();
      return true;
    });
  }
  retire(loaded_parts);
}

} // namespace

std::vector<std::shared_ptr<code_part>> attached_parts(std::string_view unit_name) {
  const auto lock = lock_registry();
  std::vector<std::shared_ptr<code_part>> parts;
  for (const auto& module : registered_modules())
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
  memory_binary& binary = memory_binaries().emplace_back();
  binary.container = std::move(stored);
  binary.descriptor.container = binary.container.data();
  binary.descriptor.container_size = binary.container.size();
  binary.module = std::make_unique<os_module>();
  binary.module->add_unit(&binary.descriptor);
  binary.part = binary.module->parts_of(binary.module->units().front()).at(0);
  return binary.part;
}

} // namespace sheaf::program
