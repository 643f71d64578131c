// The values that a handler or a bundle gives to specialization constants.
#pragma once

#include "program/kernel.hpp"

#include <map>

namespace sheaf::program {

class specialization_values {
public:
  void set(const void* id, const void* value, std::size_t size);
  // Keeps its own value where both have one.
  void merge(const specialization_values& other);
  // Where none is set, the default, which the id itself holds.
  const void* find(const void* id) const;

  // Fills in the constants of a launch's argument block.
  void write(const loaded_kernel& kernel, void* arguments) const;

private:
  void write_table(const loaded_kernel& kernel, std::byte* table) const;

  std::map<const void*, std::string> values_;
};

} // namespace sheaf::program
