// Links ELF objects into this process's memory. No page is ever both writable and executable.
#pragma once

#include "cpu/elf_object.hpp"
#include "cpu/mapping.hpp"

#include <map>
#include <memory>
#include <span>
#include <string>

namespace sheaf::plugin::cpu {

struct linked_objects {
  std::unique_ptr<mapping> memory;
  std::map<std::string, std::byte*, std::less<>> functions;
  // The writable ones. Several objects may each have their own of one name.
  std::multimap<std::string, std::span<std::byte>, std::less<>> variables;
};

// Gives the address of a symbol that no object defines, or null.
using symbol_finder = void* (*)(const std::string& name);

linked_objects link_objects(std::span<const elf_object> objects, symbol_finder find_outside);

} // namespace sheaf::plugin::cpu
