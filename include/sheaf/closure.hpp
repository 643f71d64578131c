// How the compiler describes a kernel's function object to the runtime. Stored in users' objects:
// enumerators keep their values for ever.
#pragma once

#include <cstdint>

namespace sheaf::abi {

enum class member_kind : std::uint32_t {
  opaque = 0, // a union, bit-fields, or bytes of unknown type
  integer = 1,
  floating = 2,
  pointer = 3,
  structure = 4,
  array = 5,
  accessor = 6,
  local_accessor = 7,
  local_memory = 8, // a class that starts with a local accessor, such as work_group_memory
};

// A closure is a list of these: the function object, with each member followed by its own members. An array
// has one member, its first element.
struct closure_member {
  std::uint32_t offset, size; // in the argument block
  member_kind kind;
  std::uint32_t descendants; // how many of the following members lie within this one
};

// A local accessor ends in its extents, which start here: a 32-bit number for each axis.
inline constexpr std::uint32_t local_extents_offset = 12;

} // namespace sheaf::abi
