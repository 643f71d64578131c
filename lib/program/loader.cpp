#include "program/loader.hpp"

#include "container/names.hpp"
#include "program/device_global.hpp"
#include "program/image_choice.hpp"
#include "program/linking.hpp"
#include "program/registry.hpp"
#include "support/error.hpp"
#include "support/log.hpp"
#include "support/trace.hpp"

#include <sheaf/cpu_debug.hpp>

#include <algorithm>
#include <span>

namespace sheaf::program {
namespace {

struct chosen_image {
  const code_part* part;
  std::size_t index;

  std::string describe() const {
    return fmt::format("{} of {}", container::describe(part->contents.images[index]), part->source);
  }
};

// Thrown for the failures that another image may not have.
struct image_refused {
  std::string reason;
};

void check_image_step(const backend::device& device, abi::status result, std::string_view action) {
  if (result == abi::status::out_of_memory || result == abi::status::device_lost)
    device.check(result, action);
  if (result != abi::status::ok) throw image_refused{device.plugin().error(result, action).what()};
}

// A plugin that hands back the wrong kind of program would otherwise fail later, and less clearly.
void require_type(const backend::program_handle& program, abi::binary_type wanted,
                  const backend::device& device, std::string_view step) {
  if (device.table().program_type(program.get()) == wanted) return;
  throw image_refused{
      fmt::format("the {} plugin's {} did not give {}", device.plugin().name(), step,
                  wanted == abi::binary_type::executable ? "an executable" : "a compiled object")};
}

auto read_bytes(const chosen_image& image) {
  const auto lock = lock_registry();
  module_of(*image.part);
  return image.part->unit->reader()->read_image(image.part->contents, image.index);
}

backend::program_handle create_from(const chosen_image& image, const backend::device& device) {
  auto bytes = read_bytes(image);
  if (!bytes)
    throw image_refused{fmt::format("{} cannot be used: {}", image.describe(), bytes.error().message)};
  const abi::image_view view = view_of(*image.part, image.index, *bytes);
  abi::program_object* program = nullptr;
  check_image_step(device, device.table().create_program(device.handle(), &view, &program), "read it");
  return {program, {&device.plugin()}};
}

backend::program_handle compile_from(const chosen_image& image, const backend::device& device) {
  backend::program_handle object = create_from(image, device);
  check_image_step(device, device.table().compile_program(object.get()), "compile it");
  require_type(object, abi::binary_type::compiled_object, device, "compile step");
  return object;
}

backend::program_handle build_from(std::span<const chosen_image> images, const backend::device& device) {
  const trace::span loading("image load", images.front().describe());
  if (!view_of(*images.front().part, images.front().index, {}).relocatable) {
    backend::program_handle program = create_from(images.front(), device);
    check_image_step(device, device.table().build_program(program.get()), "build it");
    require_type(program, abi::binary_type::executable, device, "build step");
    return program;
  }
  std::vector<backend::program_handle> owners;
  std::vector<abi::program_object*> objects;
  objects.reserve(images.size());
  for (const chosen_image& image : images)
    objects.push_back(owners.emplace_back(compile_from(image, device)).get());
  abi::program_object* linked = nullptr;
  check_image_step(
      device,
      device.table().link_programs(objects.data(), static_cast<std::uint32_t>(objects.size()), &linked),
      "link it");
  backend::program_handle program(linked, {&device.plugin()});
  require_type(program, abi::binary_type::executable, device, "link step");
  return program;
}

void log_ranking(const ranked_part& ranked, const backend::device& device) {
  const container::part& contents = ranked.part->contents;
  for (std::size_t image = 0; image < contents.images.size(); ++image) {
    const auto place = std::ranges::find(ranked.images, image);
    log("{}: {} on {} ({})", chosen_image{ranked.part.get(), image}.describe(),
        place == ranked.images.end() ? "cannot run"
                                     : fmt::format("choice {}", place - ranked.images.begin() + 1),
        device.name(), device.info().architecture);
  }
}

// Attempt n takes each part's n-th best image, or its last. Returns what the first successful attempt does.
template <class Attempt>
auto try_in_rank_order(std::span<const ranked_part> parts, const backend::device& device, Attempt attempt) {
  std::size_t attempts = 0;
  for (const ranked_part& each : parts) {
    if (log_enabled()) log_ranking(each, device);
    attempts = std::max(attempts, each.images.size());
  }
  std::string failures;
  for (std::size_t round = 0; round < attempts; ++round) {
    std::vector<chosen_image> images;
    for (const ranked_part& each : parts)
      images.push_back({each.part.get(), each.images.at(std::min(round, each.images.size() - 1))});
    try {
      return attempt(images);
    } catch (const image_refused& refusal) {
      log("{} failed: {}", images.front().describe(), refusal.reason);
      failures += fmt::format("\n{}: {}", images.front().describe(), refusal.reason);
    }
  }
  fail(errc::build, "no image of {} loads on {} (driver {}):{}", parts.front().part->source, device.name(),
       device.info().driver_version, failures);
}

void bind_device_globals(const code_part& part, const loaded_part& loaded) {
  const backend::device& device = *loaded.device;
  for (std::size_t index = 0; index < part.global_objects.size(); ++index) {
    const container::device_global& global = part.contents.device_globals[index];
    if (global.symbol.starts_with(abi::debug_table_prefix) && device.plugin().name() != "cpu") continue;
    void* const address =
        device_global_on(device, loaded.global_set, part.global_objects[index], global.size, global.alignment)
            ->address();
    device.check(device.table().bind_global(loaded.program.get(), global.symbol.c_str(), address),
                 "bind a device_global");
  }
}

// A plugin may improve kernels from portable code for the same architecture. They run without that.
void offer_source(const ranked_part& ranked, const loaded_part& loaded) {
  const backend::device& device = *loaded.device;
  const code_part& part = *ranked.part;
  const std::vector<container::image>& images = part.contents.images;
  const auto source = std::ranges::find_if(ranked.images, [&](std::size_t index) {
    return images[index].format == abi::image_format::ptx &&
           images[index].architecture == images[loaded.image].architecture;
  });
  const auto can_be_specialized = [](const abi::entry_resources& each) {
    return (each.flags & abi::entry_can_be_specialized) != 0;
  };
  if (device.table().offer_source == nullptr || source == ranked.images.end() ||
      !part.global_objects.empty() || std::ranges::none_of(images[loaded.image].entries, can_be_specialized))
    return;
  auto bytes = read_bytes({&part, *source});
  if (!bytes) return;
  const abi::image_view view = view_of(part, *source, *bytes);
  device.check(device.table().offer_source(loaded.program.get(), &view), "keep a program's source");
}

std::shared_ptr<loaded_part> make_loaded_part(const std::shared_ptr<code_part>& part, backend::device& device,
                                              std::uint32_t global_set) {
  const std::vector<ranked_part> parts = rank_for(part, device);
  auto loaded = try_in_rank_order(parts, device, [&](const std::vector<chosen_image>& images) {
    auto made = std::make_shared<loaded_part>();
    made->device = &device;
    made->global_set = global_set;
    made->program = build_from(images, device);
    made->image = images.front().index;
    for (const chosen_image& image : images) log("loaded {} on {}", image.describe(), device.name());
    return made;
  });
  for (const ranked_part& each : parts) bind_device_globals(*each.part, *loaded);
  offer_source(parts.front(), *loaded);

  const auto lock = lock_registry();
  for (const ranked_part& each : parts) loaded->module_ids.push_back(module_of(*each.part).id());
  return part->loaded_parts.emplace_back(loaded);
}

std::shared_ptr<loaded_kernel> make_kernel(const kernel_place& place, const loaded_part& loaded,
                                           std::shared_ptr<const kernel_identity> identity) {
  auto kernel = std::make_shared<loaded_kernel>();
  kernel->device = loaded.device;
  kernel->global_set = loaded.global_set;
  kernel->entry = place.entry();
  kernel->specialization_constants = place.part->constants[place.index];
  kernel->name = identity->name;
  kernel->identity = std::move(identity);
  kernel->imports_functions = !place.part->contents.imports.empty();

  const container::kernel& entry = kernel->entry;
  const container::image& image = place.part->contents.images[loaded.image];
  const abi::entry_resources& resources = image.entries[place.index];
  if (place.index < image.items.size()) kernel->item = image.items[place.index];
  std::vector<std::uint32_t> offsets;
  if (entry.kind == abi::kernel_kind::foreign)
    for (const container::parameter& each : entry.parameters) offsets.push_back(each.offset);
  abi::entry_view view{entry.kind,
                       entry.dimensions,
                       entry.symbol.c_str(),
                       resources.wide_items != 0 ? entry.wide_symbol.c_str() : nullptr,
                       entry.argument_size,
                       entry.argument_alignment,
                       resources,
                       offsets.data(),
                       static_cast<std::uint32_t>(offsets.size())};
  const backend::device& device = *loaded.device;
  device.check(device.table().get_kernel(loaded.program.get(), &view, &kernel->handle, &kernel->limits),
               "load kernel " + kernel->name);
  kernel->limits.max_group_size = std::min(kernel->limits.max_group_size, entry.allowed_group_size());

  const auto real = std::ranges::find(image.real_groups, place.index, &container::real_group_entry::kernel);
  if (real == image.real_groups.end()) return kernel;
  view.symbol = real->symbol.c_str();
  view.resources = real->resources;
  device.check(device.table().get_kernel(loaded.program.get(), &view, &kernel->real_group_handle,
                                         &kernel->real_group_limits),
               "load kernel " + kernel->name);
  // The summary is of the other form.
  kernel->item = {};
  kernel->item.verdict = abi::item_verdict::synchronises;
  return kernel;
}

std::shared_ptr<loaded_kernel> load_copy(const kernel_place& place, backend::device& device,
                                         backend::context& context,
                                         std::shared_ptr<const kernel_identity> identity) {
  const std::shared_ptr<loaded_part> loaded = load_part(place.part, device, context);
  const std::scoped_lock loading(place.part->loading);
  {
    const auto lock = lock_registry();
    if (const auto known = loaded->kernels.find(place.index); known != loaded->kernels.end())
      return known->second;
  }
  auto kernel = make_kernel(place, *loaded, std::move(identity));
  const auto lock = lock_registry();
  module_of(*place.part);
  return loaded->kernels[place.index] = std::move(kernel);
}

} // namespace

void compile_part(const std::shared_ptr<code_part>& part, backend::device& device) {
  const std::vector<ranked_part> parts = rank_for(part, device);
  try_in_rank_order(std::span(parts).first(1), device,
                    [&](const std::vector<chosen_image>& images) { compile_from(images.front(), device); });
}

std::shared_ptr<loaded_part> load_part(const std::shared_ptr<code_part>& part, backend::device& device,
                                       backend::context& context) {
  backend::refuse_forked_child();
  const std::scoped_lock loading(part->loading);
  const auto loaded_for = [&](std::uint32_t global_set) -> std::shared_ptr<loaded_part> {
    const auto lock = lock_registry();
    for (const auto& each : part->loaded_parts)
      if (each->device == &device && each->global_set == global_set) return each;
    return nullptr;
  };
  if (auto for_every_context = loaded_for(0)) return for_every_context;
  const bool uses_globals = std::ranges::any_of(
      parts_to_link(part), [](const auto& each) { return !each->global_objects.empty(); });
  const std::uint32_t global_set = uses_globals ? global_set_of(context) : 0;
  if (auto known = loaded_for(global_set)) return known;
  return make_loaded_part(part, device, global_set);
}

std::shared_ptr<loaded_kernel> load_any_copy(const std::vector<kernel_place>& copies, backend::device& device,
                                             backend::context& context) {
  if (copies.empty()) fail(errc::invalid, "the library that held the kernel has been closed");
  auto identity = [&] {
    const auto lock = lock_registry();
    return module_of(*copies.front().part).identity_of(copies.front());
  }();
  if (!identity->clash.empty()) fail(errc::invalid, "{}", identity->clash);
  std::string reason;
  for (const kernel_place& copy : copies) {
    reason = why_incompatible(copy, device);
    if (reason.empty()) return load_copy(copy, device, context, std::move(identity));
  }
  fail(errc::kernel_not_supported, "kernel {} cannot run on {}: {}", identity->name, device.name(), reason);
}

const loaded_kernel& load_kernel(abi::kernel_slot* slot, backend::device& device, backend::context& context) {
  const std::vector<kernel_place> copies = find_entry(slot);
  const std::shared_ptr<loaded_kernel> kernel = load_any_copy(copies, device, context);
  const auto lock = lock_registry();
  module_of(*copies.front().part).link_slot(*slot, kernel);
  return *kernel;
}

std::uint64_t loaded_kernel::resident_groups(abi::kernel_object* form, std::uint32_t items,
                                             std::uint32_t local_memory_size) const {
  std::uint32_t per_compute_unit = 0;
  device->check(device->table().max_resident_groups(form, items, local_memory_size, &per_compute_unit),
                "query a kernel's occupancy");
  return std::uint64_t{per_compute_unit} * device->info().compute_units;
}

void loaded_kernel::throw_unloaded() const {
  fail(errc::invalid, "kernel {} cannot run: the library that held its code has been closed", name);
}

} // namespace sheaf::program
