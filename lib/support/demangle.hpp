#pragma once

#include <cstdlib>
#include <cxxabi.h>
#include <memory>
#include <string>

namespace sheaf {

// Gives back a name that is not mangled.
inline std::string demangled(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol; // or a kernel named "f" would read as "float"
  const std::unique_ptr<char, decltype(&std::free)> text(
      __cxxabiv1::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), &std::free);
  return text ? text.get() : symbol;
}

} // namespace sheaf
