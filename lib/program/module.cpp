#include "program/module.hpp"

#include "container/names.hpp"
#include "support/log.hpp"

#include <link.h>

#include <algorithm>
#include <span>

namespace sheaf::program {
namespace {

bool maps_address(const dl_phdr_info& object, const void* address) {
  const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(address) - object.dlpi_addr;
  return std::ranges::any_of(std::span(object.dlpi_phdr, object.dlpi_phnum), [&](const Elf64_Phdr& segment) {
    return segment.p_type == PT_LOAD && offset - segment.p_vaddr < segment.p_memsz;
  });
}

// False if the part names a host symbol that its object file does not list.
bool resolve_host_symbols(code_part& part, const abi::unit_descriptor& descriptor) {
  const std::span symbols(descriptor.host_symbols, descriptor.host_symbol_count);
  for (const container::kernel& kernel : part.contents.kernels) {
    auto& constants = part.constants.emplace_back();
    for (const container::specialization_constant& constant : kernel.specialization_constants) {
      if (constant.host_symbol >= symbols.size()) return false;
      constants.push_back({symbols[constant.host_symbol], constant.offset, constant.size});
    }
  }
  for (const container::device_global& global : part.contents.device_globals) {
    if (global.host_symbol >= symbols.size()) return false;
    part.global_objects.push_back(symbols[global.host_symbol]);
  }
  return true;
}

std::string describe_unusable(code_unit& unit, const container::failure& reason) {
  auto& reader = unit.reader();
  return fmt::format("the device code of {} cannot be used: {}", reader ? reader->source() : "an object file",
                     reason.message);
}

} // namespace

std::vector<kernel_place> kernel_identity::places() const {
  std::vector<kernel_place> alive;
  for (const copy& each : copies)
    if (auto part = each.part.lock()) alive.push_back({std::move(part), each.index});
  return alive;
}

container::result<container::unit_reader>& code_unit::reader() {
  if (!opened)
    opened = container::unit_reader::open(
        {static_cast<const char*>(descriptor->container), descriptor->container_size});
  return *opened;
}

// Unlike dladdr, this does not wait for the lock that dlopen and dlclose hold around constructors.
bool os_module::holds_address(const void* address) const {
  std::pair<const void*, const void*> both(units_.front().descriptor->anchor, address);
  const auto maps_both = [](dl_phdr_info* object, std::size_t /*size*/, void* data) {
    const auto& [anchor, wanted] = *static_cast<std::pair<const void*, const void*>*>(data);
    return maps_address(*object, anchor) && maps_address(*object, wanted) ? 1 : 0;
  };
  return dl_iterate_phdr(maps_both, &both) != 0;
}

container::result<std::shared_ptr<code_part>> os_module::read_part(code_unit& unit, std::uint32_t index) {
  if (const auto known = unit.parts.find(index); known != unit.parts.end()) return known->second;
  if (!unit.reader()) return unit.reader().error();
  auto contents = unit.reader()->read_part(index);
  if (!contents) return contents.error();
  auto part = std::make_shared<code_part>();
  part->contents = std::move(*contents);
  part->source = unit.reader()->source();
  part->module = this;
  part->unit = &unit;
  if (!resolve_host_symbols(*part, *unit.descriptor))
    return container::failure{"it is corrupt: it names a host symbol that the object file does not have"};
  return unit.parts[index] = std::move(part);
}

std::vector<std::shared_ptr<code_part>> os_module::candidates(abi::name_kind kind, std::string_view name) {
  std::vector<std::shared_ptr<code_part>> parts;
  for (code_unit& unit : units_) {
    if (!unit.reader()) continue;
    for (const std::uint32_t index : unit.reader()->find(kind, name))
      if (auto part = read_part(unit, index)) parts.push_back(*part);
  }
  return parts;
}

std::vector<kernel_place> os_module::find_kernels(abi::name_kind kind, std::string_view name) {
  std::vector<kernel_place> places;
  for (const auto& part : candidates(kind, name))
    for (std::size_t index = 0; index < part->contents.kernels.size(); ++index) {
      const container::kernel& kernel = part->contents.kernels[index];
      if ((kind == abi::name_kind::entry ? kernel.entry_name : kernel.kernel_name) == name)
        places.push_back({part, index});
    }
  return places;
}

std::shared_ptr<code_part> os_module::find_exporter(std::string_view symbol) {
  for (const auto& part : candidates(abi::name_kind::exported_function, symbol))
    if (std::ranges::count(part->contents.exports, symbol) != 0) return part;
  return nullptr;
}

std::vector<std::shared_ptr<code_part>> os_module::parts_of(code_unit& unit) {
  std::vector<std::shared_ptr<code_part>> parts;
  if (!unit.reader()) {
    log("{}", describe_unusable(unit, unit.reader().error()));
    return parts;
  }
  for (std::uint32_t index = 0; index < unit.reader()->part_count(); ++index) {
    if (auto part = read_part(unit, index))
      parts.push_back(*part);
    else
      log("{}", describe_unusable(unit, part.error()));
  }
  return parts;
}

std::string os_module::describe_damage(abi::name_kind kind, std::string_view name) {
  const auto damage_of = [&](code_unit& unit) -> std::optional<container::failure> {
    if (!unit.reader()) return unit.reader().error();
    for (const std::uint32_t index : unit.reader()->find(kind, name))
      if (const auto part = read_part(unit, index); !part) return part.error();
    return unit.reader()->check_tables();
  };
  std::string text;
  for (code_unit& unit : units_)
    if (const auto damage = damage_of(unit)) text += "; " + describe_unusable(unit, *damage);
  return text;
}

std::shared_ptr<const kernel_identity> os_module::identity_of(const kernel_place& place) {
  const container::kernel& entry = place.entry();
  const bool foreign = entry.kind == abi::kernel_kind::foreign;
  auto& known = identities_[{foreign ? place.part.get() : nullptr, entry.kernel_name}];
  if (known) return known;

  auto identity = std::make_shared<kernel_identity>();
  identity->name = container::readable_kernel_name(entry.kernel_name);
  auto places =
      foreign ? std::vector<kernel_place>{} : find_kernels(abi::name_kind::kernel, entry.kernel_name);
  if (places.empty()) places.push_back(place);
  for (const kernel_place& each : places) {
    identity->copies.push_back({each.part, each.index});
    if (each.entry().identity != places.front().entry().identity)
      identity->clash =
          fmt::format("two different kernels are named {}, one in {} and one in {}; rename one, "
                      "or declare its name in an anonymous namespace",
                      identity->name, places.front().part->source, each.part->source);
  }
  known = std::move(identity);
  return known;
}

void os_module::link_slot(abi::kernel_slot& slot, std::shared_ptr<loaded_kernel> kernel) {
  const std::atomic_ref cache(slot.kernel);
  const auto* first = static_cast<const slot_link*>(cache.load(std::memory_order_relaxed));
  for (const slot_link* link = first; link != nullptr; link = link->next)
    if (link->kernel == kernel.get()) return;
  const slot_link link{kernel->device, kernel->global_set, kernel.get(), first};
  links_.push_back({link, &slot, std::move(kernel)});
  cache.store(&links_.back().link, std::memory_order_release);
}

void os_module::clear_slots() {
  for (const owned_link& each : links_) std::atomic_ref(each.slot->kernel).store(nullptr);
}

void os_module::take_loaded_parts(std::uint64_t module_id, std::vector<std::shared_ptr<loaded_part>>& taken) {
  const std::size_t before = taken.size();
  for (code_unit& unit : units_)
    for (auto& [index, part] : unit.parts)
      std::erase_if(part->loaded_parts, [&](const std::shared_ptr<loaded_part>& each) {
        const bool affected = std::ranges::count(each->module_ids, module_id) != 0;
        if (affected) taken.push_back(each);
        return affected;
      });
  if (taken.size() != before) clear_slots();
}

void os_module::disown_parts() {
  for (code_unit& unit : units_)
    for (auto& [index, part] : unit.parts) {
      part->module = nullptr;
      part->unit = nullptr;
    }
}

} // namespace sheaf::program
