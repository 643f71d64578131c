// NVIDIA does not document cubins. The values here are those that the linker of CUDA 13 writes; with any
// other format, no kernel is found.
#include "cuda/linked_cubin.hpp"

#include <elf.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace sheaf::plugin::cuda {
namespace {

// A record of the section .nv.info. The last two members are there only in some of them.
struct info_record {
  static constexpr std::uint8_t sized_form = 4, stack_size = 0x12;
  static constexpr std::size_t header_size = 4;

  std::uint8_t form, code;
  std::uint16_t data_size; // in the sized form
  std::uint32_t symbol, value;
};

std::string_view bytes_from(std::string_view bytes, std::uint64_t offset) {
  return bytes.substr(std::min(offset, bytes.size()));
}

// Zero where the bytes end.
template <class Record> Record record_at(std::string_view bytes, std::uint64_t offset) {
  Record record{};
  bytes_from(bytes, offset).copy(reinterpret_cast<char*>(&record), sizeof record);
  return record;
}

std::string_view name_at(std::string_view names, std::uint64_t offset) {
  names = bytes_from(names, offset);
  return names.substr(0, names.find('\0'));
}

std::string_view section_called(std::string_view cubin, std::string_view name) {
  const auto header = record_at<Elf64_Ehdr>(cubin, 0);
  const auto section = [&](unsigned index) {
    return record_at<Elf64_Shdr>(cubin, header.e_shoff + (index * sizeof(Elf64_Shdr)));
  };
  const std::string_view names = bytes_from(cubin, section(header.e_shstrndx).sh_offset);
  for (unsigned index = 0; index < header.e_shnum; ++index)
    if (const Elf64_Shdr found = section(index); name_at(names, found.sh_name) == name)
      return bytes_from(cubin, found.sh_offset).substr(0, found.sh_size);
  return {};
}

} // namespace

std::set<std::string> recursive_kernels_in(std::string_view cubin) {
  const std::string_view symbols = section_called(cubin, ".symtab");
  const std::string_view names = section_called(cubin, ".strtab");
  std::set<std::string> kernels;
  for (std::string_view rest = section_called(cubin, ".nv.info"); !rest.empty();) {
    const auto record = record_at<info_record>(rest, 0);
    const bool is_sized = record.form == info_record::sized_form;
    if (is_sized && record.code == info_record::stack_size && record.value == UINT32_MAX)
      kernels.emplace(
          name_at(names, record_at<Elf64_Sym>(symbols, record.symbol * sizeof(Elf64_Sym)).st_name));
    rest = bytes_from(rest, info_record::header_size + (is_sized ? record.data_size : 0));
  }
  return kernels;
}

} // namespace sheaf::plugin::cuda
