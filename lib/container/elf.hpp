// As much of 64-bit little-endian ELF as it takes to find sections, in host files and in cubins.
#pragma once

#include "container/result.hpp"

#include <elf.h>

#include <string_view>
#include <vector>

namespace sheaf::container {

struct elf_section {
  Elf64_Shdr header{};
  std::string_view name, bytes;
};

// Borrows the file's bytes.
struct elf_file {
  Elf64_Ehdr header{};
  std::vector<elf_section> sections;

  // A missing section reads as an empty one.
  elf_section section(std::string_view name) const;
};

inline bool is_elf(std::string_view bytes) { return bytes.starts_with(ELFMAG); }
result<elf_file> read_elf(std::string_view bytes);
// The text at an offset in a string table; empty if that is outside it.
std::string_view elf_string(std::string_view table, std::uint64_t offset);

} // namespace sheaf::container
