#include "tools/inspect/report.hpp"

#include "backend/names.hpp"
#include "container/names.hpp"
#include "support/demangle.hpp"
#include "support/json.hpp"

#include <fmt/ranges.h>

namespace sheaf::inspect {
namespace {

using container::name_of;
using container::stored_part;

std::vector<std::string> readable_names(const std::vector<std::string>& symbols) {
  std::vector<std::string> names;
  names.reserve(symbols.size());
  for (const std::string& symbol : symbols) names.push_back(demangled(symbol));
  return names;
}

// PTX says nothing of resources until it is assembled.
bool knows_memory(const container::image& image, const abi::entry_resources& resources) {
  return image.format != abi::image_format::ptx || resources.static_local_memory != 0;
}

std::string text_of_image(const stored_part& part, std::size_t index) {
  const container::image& image = part.images[index];
  const container::payload& payload = part.payloads[index];
  std::string text = fmt::format("  {}, {} bytes", container::describe(image), payload.size);
  if (payload.compression != abi::image_compression::none)
    text += fmt::format(" ({} compressed with zstd)", payload.block.size);
  if (part.required_aspects != 0)
    text += fmt::format(", needs {}", fmt::join(backend::names_of_aspects(part.required_aspects), ", "));
  text += '\n';
  for (std::size_t each = 0; each < part.kernels.size(); ++each) {
    const container::kernel& kernel = part.kernels[each];
    const abi::entry_resources& resources = image.entries[each];
    text += fmt::format("    kernel {}: {}", container::readable_kernel_name(kernel.kernel_name),
                        name_of(kernel.kind));
    if (resources.registers != 0) text += fmt::format(", {} registers", resources.registers);
    if (knows_memory(image, resources))
      text += fmt::format(", {} bytes of local memory, {} of private memory", resources.static_local_memory,
                          resources.private_memory);
    text += '\n';
  }
  for (const std::string& name : readable_names(part.exports)) text += fmt::format("    exports {}\n", name);
  for (const std::string& name : readable_names(part.imports)) text += fmt::format("    imports {}\n", name);
  return text;
}

std::string json_strings(std::vector<std::string> texts) {
  for (std::string& text : texts) text = json_string(text);
  return fmt::format("[{}]", fmt::join(texts, ", "));
}

std::string json_of_kernel(const container::kernel& kernel, const container::image& image,
                           const abi::entry_resources& resources) {
  const auto number = [](bool known, std::uint32_t value) { return known ? std::to_string(value) : "null"; };
  const bool memory = knows_memory(image, resources);
  return fmt::format("\n        {{\"name\": {}, \"symbol\": {}, \"kind\": \"{}\", \"argument_size\": {}, "
                     "\"registers\": {}, \"local_memory\": {}, \"private_memory\": {}}}",
                     json_string(container::readable_kernel_name(kernel.kernel_name)),
                     json_string(kernel.symbol), name_of(kernel.kind), kernel.argument_size,
                     number(resources.registers != 0, resources.registers),
                     number(memory, resources.static_local_memory), number(memory, resources.private_memory));
}

std::string json_of_image(const stored_part& part, std::size_t index) {
  const container::image& image = part.images[index];
  const container::payload& payload = part.payloads[index];
  std::vector<std::string> kernels;
  kernels.reserve(part.kernels.size());
  for (std::size_t each = 0; each < part.kernels.size(); ++each)
    kernels.push_back(json_of_kernel(part.kernels[each], image, image.entries[each]));
  return fmt::format("\n      {{\"target\": \"{}\", \"architecture\": {}, \"format\": \"{}\", \"size\": {}, "
                     "\"stored_size\": {}, \"compressed\": {},\n       \"aspects\": {}, \"exports\": {}, "
                     "\"imports\": {}, \"kernels\": [{}]}}",
                     name_of(image.target), json_string(image.architecture), name_of(image.format),
                     payload.size, payload.block.size, payload.compression != abi::image_compression::none,
                     json_strings(backend::names_of_aspects(part.required_aspects)),
                     json_strings(readable_names(part.exports)), json_strings(readable_names(part.imports)),
                     fmt::join(kernels, ","));
}

} // namespace

std::string text_report(const findings& found) {
  std::string text = found.units.empty() && found.errors.empty() ? "no device code\n" : "";
  for (const found_unit& unit : found.units) {
    text += unit.source;
    if (!unit.member.empty()) text += ", in " + unit.member;
    if (!unit.name.empty()) text += ", unit id " + unit.name;
    text += '\n';
    for (const stored_part& part : unit.parts) {
      for (std::size_t index = 0; index < part.images.size(); ++index) text += text_of_image(part, index);
      if (!part.missing_images.empty()) text += fmt::format("  missing: {}\n", part.missing_images);
    }
  }
  return text;
}

std::string json_report(const findings& found, const std::string& file) {
  std::vector<std::string> units;
  for (const found_unit& unit : found.units) {
    std::vector<std::string> images;
    for (const stored_part& part : unit.parts)
      for (std::size_t index = 0; index < part.images.size(); ++index)
        images.push_back(json_of_image(part, index));
    units.push_back(
        fmt::format("\n    {{\"source\": {}, \"member\": {}, \"unit_id\": {}, \"hash\": \"{:016x}\", "
                    "\"version\": {}, \"images\": [{}]}}",
                    json_string(unit.source), json_string(unit.member), json_string(unit.name), unit.id,
                    unit.version, fmt::join(images, ",")));
  }
  return fmt::format("{{\n  \"file\": {},\n  \"units\": [{}],\n  \"errors\": {}\n}}\n", json_string(file),
                     fmt::join(units, ","), json_strings(found.errors));
}

} // namespace sheaf::inspect
