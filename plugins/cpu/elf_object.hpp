// Reads a relocatable x86-64 ELF object. Every access is checked, so damage is a build failure.
#pragma once

#include <elf.h>

#include <cstddef>
#include <string_view>
#include <vector>

namespace sheaf::plugin::cpu {

class elf_object {
public:
  // Borrows the bytes.
  explicit elf_object(std::string_view bytes);

  const std::vector<Elf64_Shdr>& sections() const { return sections_; }
  const std::vector<Elf64_Sym>& symbols() const { return symbols_; }
  const Elf64_Shdr& section(std::size_t index) const;
  const Elf64_Sym& symbol(std::size_t index) const;

  std::string_view contents(const Elf64_Shdr& section) const;
  std::vector<Elf64_Rela> relocations(const Elf64_Shdr& section) const;
  std::string_view name(const Elf64_Sym& symbol) const;

private:
  std::string_view bytes_, symbol_names_;
  std::vector<Elf64_Shdr> sections_;
  std::vector<Elf64_Sym> symbols_;
};

[[noreturn]] void fail_damaged(std::string_view what);

} // namespace sheaf::plugin::cpu
