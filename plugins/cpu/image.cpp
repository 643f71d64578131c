#include "cpu/image.hpp"

#include "cpu/fiber.hpp"

#include <dlfcn.h>

#include <cstring>

namespace sheaf::plugin::cpu {
namespace {

// Never the whole process: a missing device function must not quietly become its host version.
void* find_system_symbol(const std::string& name) {
  static const std::array libraries{dlopen("libm.so.6", RTLD_LAZY), dlopen("libc.so.6", RTLD_LAZY),
                                    dlopen("libgcc_s.so.1", RTLD_LAZY), dlopen("libmvec.so.1", RTLD_LAZY)};
  if (void* service = find_service(name)) return service;
  for (void* library : libraries)
    if (void* address = library != nullptr ? dlsym(library, name.c_str()) : nullptr) return address;
  return nullptr;
}

} // namespace

linked_code::linked_code(abi::device_object* /*owner*/, std::span<const stored_image* const> images) {
  std::vector<elf_object> objects;
  for (const stored_image* image : images) objects.emplace_back(image->bytes);
  code_ = link_objects(objects, find_system_symbol);
}

void linked_code::bind_global(const char* symbol, void* address) {
  const auto [first, last] = code_.variables.equal_range(symbol);
  if (first == last) fail(abi::status::invalid_value, "the program has no variable {}", symbol);
  for (auto variable = first; variable != last; ++variable) {
    if (variable->second.size() != sizeof address)
      fail(abi::status::invalid_value, "variable {} is not a pointer", symbol);
    std::memcpy(variable->second.data(), static_cast<const void*>(&address), sizeof address);
  }
}

std::unique_ptr<kernel> linked_code::make_kernel(const abi::entry_view& entry) const {
  const auto found = code_.functions.find(entry.symbol);
  if (found == code_.functions.end())
    fail(abi::status::invalid_value, "the program has no kernel {}", entry.symbol);
  return std::make_unique<kernel>(reinterpret_cast<abi::cpu_entry>(found->second), entry);
}

} // namespace sheaf::plugin::cpu
