#include "cpu/elf_object.hpp"

#include "common/failure.hpp"

#include <cstring>

namespace sheaf::plugin::cpu {
namespace {

std::string_view part_of(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) fail_damaged("it is cut short");
  return bytes.substr(offset, size);
}

// Copies, since nothing says that the records are aligned.
template <class Record> std::vector<Record> records_in(std::string_view bytes) {
  if (bytes.size() % sizeof(Record) != 0) fail_damaged("a table ends inside a record");
  std::vector<Record> records(bytes.size() / sizeof(Record));
  if (!records.empty()) std::memcpy(records.data(), bytes.data(), bytes.size());
  return records;
}

} // namespace

void fail_damaged(std::string_view what) {
  fail(abi::status::build_failed, "the CPU image is damaged: {}", what);
}

elf_object::elf_object(std::string_view bytes) : bytes_{bytes} {
  if (!bytes.starts_with(ELFMAG)) fail_damaged("it is not an ELF file");
  const Elf64_Ehdr header = records_in<Elf64_Ehdr>(part_of(bytes, 0, sizeof(Elf64_Ehdr))).front();
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_type != ET_REL || header.e_machine != EM_X86_64 ||
      header.e_shentsize != sizeof(Elf64_Shdr))
    fail_damaged("it is not a relocatable x86-64 object");

  sections_ = records_in<Elf64_Shdr>(part_of(bytes, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr)));
  for (const Elf64_Shdr& table : sections_) {
    if (table.sh_type != SHT_SYMTAB) continue;
    symbols_ = records_in<Elf64_Sym>(contents(table));
    symbol_names_ = contents(section(table.sh_link));
  }
}

const Elf64_Shdr& elf_object::section(std::size_t index) const {
  if (index >= sections_.size()) fail_damaged("it refers to a section that it lacks");
  return sections_[index];
}

const Elf64_Sym& elf_object::symbol(std::size_t index) const {
  if (index >= symbols_.size()) fail_damaged("it refers to a symbol that it lacks");
  return symbols_[index];
}

std::string_view elf_object::contents(const Elf64_Shdr& section) const {
  if (section.sh_type == SHT_NOBITS) return {};
  return part_of(bytes_, section.sh_offset, section.sh_size);
}

std::vector<Elf64_Rela> elf_object::relocations(const Elf64_Shdr& section) const {
  return records_in<Elf64_Rela>(contents(section));
}

std::string_view elf_object::name(const Elf64_Sym& symbol) const {
  const std::size_t end = symbol_names_.find('\0', symbol.st_name);
  if (end == std::string_view::npos) fail_damaged("a name lies outside its table");
  return symbol_names_.substr(symbol.st_name, end - symbol.st_name);
}

} // namespace sheaf::plugin::cpu
