// NVIDIA does not document cubins. The values here are those that ptxas of CUDA 12 and 13 writes.
#include "container/bytes.hpp"
#include "container/cuda_code.hpp"
#include "container/elf.hpp"

#include <fmt/format.h>

#include <map>

namespace sheaf::container {
namespace {

constexpr unsigned entry_symbol_flag = 0x10;
constexpr std::uint32_t unknown_stack_size = UINT32_MAX; // only the device linker says so

enum class attribute_code : std::uint8_t {
  architecture_specific = 0x09, // in .nv.compat; the others are in .nv.info
  stack_size = 0x12,
  parameter = 0x17,
  register_count = 0x2f,
  large_parameter = 0x45,
};

struct attribute_header {
  std::uint8_t form;
  attribute_code code;
  std::uint16_t value; // in the sized form, the length of the data that follows
};

struct attribute {
  attribute_header header;
  std::string_view data;
};

struct parameter_attribute {
  std::uint32_t unused;
  std::uint16_t ordinal, offset;
  std::uint32_t packed_size;
};

struct function_attribute {
  std::uint32_t symbol, value;
};

std::vector<attribute> attributes_in(std::string_view bytes) {
  constexpr std::uint8_t sized_form = 4;
  std::vector<attribute> attributes;
  while (const auto header = read_at<attribute_header>(bytes, 0)) {
    bytes.remove_prefix(sizeof(attribute_header));
    const std::string_view data = bytes.substr(0, header->form == sized_form ? header->value : 0);
    bytes.remove_prefix(data.size());
    attributes.push_back({*header, data});
  }
  return attributes;
}

std::string architecture_of(const elf_file& cubin) {
  constexpr unsigned first_new_abi = 8;
  const std::uint32_t flags = cubin.header.e_flags;
  const bool new_abi = cubin.header.e_ident[EI_ABIVERSION] >= first_new_abi;
  bool specific = (flags & (new_abi ? 0x8U : 0x800U)) != 0;
  for (const attribute& each : attributes_in(cubin.section(".nv.compat").bytes))
    if (each.header.code == attribute_code::architecture_specific) specific = each.header.value != 0;
  return fmt::format("sm_{}{}", (new_abi ? flags >> 8U : flags) & 0xffU, specific ? "a" : "");
}

std::vector<parameter> parameters_in(std::string_view kernel_info) {
  std::map<unsigned, parameter> by_ordinal;
  for (const attribute& each : attributes_in(kernel_info)) {
    const auto found = read_at<parameter_attribute>(each.data, 0);
    if (found && each.header.code == attribute_code::parameter)
      by_ordinal[found->ordinal] = {found->offset, found->packed_size >> 18U};
    if (found && each.header.code == attribute_code::large_parameter)
      by_ordinal[found->ordinal] = {found->offset, found->packed_size & 0xffffU};
  }
  std::vector<parameter> parameters;
  parameters.reserve(by_ordinal.size());
  for (const auto& [ordinal, each] : by_ordinal) parameters.push_back(each);
  return parameters;
}

std::map<std::uint32_t, abi::entry_resources> resources_by_symbol(const elf_file& cubin) {
  std::map<std::uint32_t, abi::entry_resources> resources;
  for (const attribute& each : attributes_in(cubin.section(".nv.info").bytes)) {
    const auto found = read_at<function_attribute>(each.data, 0);
    if (found && each.header.code == attribute_code::register_count)
      resources[found->symbol].registers = found->value;
    if (!found || each.header.code != attribute_code::stack_size) continue;
    if (found->value == unknown_stack_size)
      resources[found->symbol].flags = abi::entry_is_recursive;
    else
      resources[found->symbol].private_memory = found->value;
  }
  return resources;
}

} // namespace

result<part> read_cubin(std::string_view bytes) {
  auto cubin = read_elf(bytes);
  if (!cubin) return cubin.error();
  if (cubin->header.e_machine != EM_CUDA) return failure{"it is an ELF file, but not a cubin"};
  if (cubin->header.e_type != ET_EXEC)
    return failure{"it holds relocatable device code; link it first, with nvcc --device-link"};
  if (!slice(bytes, cubin->header.e_phoff, cubin->header.e_phnum * sizeof(Elf64_Phdr)))
    return failure{"it is a truncated cubin"};

  part whole;
  image& code = whole.images.emplace_back(
      image{abi::target::cuda, abi::image_format::cubin, architecture_of(*cubin), 0, std::string(bytes), {}});
  auto resources = resources_by_symbol(*cubin);
  const std::string_view symbols = cubin->section(".symtab").bytes;
  const std::string_view names = cubin->section(".strtab").bytes;
  for (std::uint32_t index = 0; const auto symbol = read_at<Elf64_Sym>(symbols, index * sizeof(Elf64_Sym));
       ++index) {
    if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || (symbol->st_other & entry_symbol_flag) == 0) continue;
    const std::string name(elf_string(names, symbol->st_name));
    auto found = foreign_kernel(name, parameters_in(cubin->section(".nv.info." + name).bytes));
    if (!found) return found.error();
    whole.kernels.push_back(std::move(*found));
    code.entries.push_back(resources[index]);
    code.entries.back().static_local_memory =
        static_cast<std::uint32_t>(cubin->section(".nv.shared." + name).header.sh_size);
  }
  return whole;
}

} // namespace sheaf::container
