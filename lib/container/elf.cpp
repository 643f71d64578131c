#include "container/elf.hpp"

#include "container/bytes.hpp"

namespace sheaf::container {

elf_section elf_file::section(std::string_view name) const {
  const auto found = std::ranges::find(sections, name, &elf_section::name);
  return found == sections.end() ? elf_section{} : *found;
}

std::string_view elf_string(std::string_view table, std::uint64_t offset) {
  if (offset >= table.size()) return {};
  return table.substr(offset, table.find('\0', offset) - offset);
}

result<elf_file> read_elf(std::string_view bytes) {
  const failure cut_short{"it is a truncated or corrupt ELF file"};
  const auto header = read_at<Elf64_Ehdr>(bytes, 0);
  if (!header) return cut_short;
  if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB)
    return failure{"it is not a 64-bit little-endian ELF file"};
  if (header->e_shoff == 0) return failure{"it is an ELF file without a section table"};

  // Counts that are too large for the file's header are kept in the first section's.
  const auto first = read_at<Elf64_Shdr>(bytes, header->e_shoff);
  if (!first) return cut_short;
  const std::uint64_t count = header->e_shnum != 0 ? header->e_shnum : first->sh_size;
  const std::uint64_t names = header->e_shstrndx != SHN_XINDEX ? header->e_shstrndx : first->sh_link;
  if (names >= count) return cut_short;

  elf_file file{*header, {}};
  for (std::uint64_t index = 0; index < count; ++index) {
    const auto section = read_at<Elf64_Shdr>(bytes, header->e_shoff + (index * sizeof(Elf64_Shdr)));
    if (!section) return cut_short;
    // Besides SHT_NOBITS, cubins have types of their own for memory that takes no room in the file.
    const auto contents = slice(bytes, section->sh_offset, section->sh_size);
    if (!contents && section->sh_type == SHT_PROGBITS) return cut_short;
    file.sections.push_back({*section, {}, section->sh_type == SHT_NOBITS ? "" : contents.value_or("")});
  }
  for (elf_section& section : file.sections)
    section.name = elf_string(file.sections[names].bytes, section.header.sh_name);
  return file;
}

} // namespace sheaf::container
