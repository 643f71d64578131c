// What the compiler knows of the memory that one item of a kernel touches, so that graphs can fuse kernels.
// Stored in users' objects: enumerators keep their values for ever. See doc/fusion.md.
#pragma once

#include <cstdint>

namespace sheaf::abi {

enum class item_verdict : std::uint32_t {
  unknown = 0,   // the object has no summary
  linear = 1,    // the accesses are all that it touches, but for private memory and constants
  scattered = 2, // its items are independent and brief, but may touch anything
  // The rest are never fused.
  synchronises = 3,
  uses_local_memory = 4,
  reports = 5, // printf, assert or a trap
  calls = 6,
  uses_device_global = 7,
  too_long = 8,
  long_and_scattered = 9,
  indexes_captures = 10,
  lends_constant = 11,
};

enum class term_kind : std::uint32_t {
  constant = 0, // `value`
  capture = 1,  // the bytes of the argument block from offset `value`
  // For the axis `value`:
  coordinate = 2, // of an item of a range
  range_size = 3,
  local_id = 4,
  group_id = 5,
  local_size = 6,
  group_count = 7,
  // Of `left` and `right`:
  add = 8,
  multiply = 9,
  divide = 10, // unsigned
  // Of `left`:
  truncate = 11,
  zero_extend = 12,
  sign_extend = 13,
};

// An integer of `bits` bits, which wraps. Its operands are earlier terms.
struct item_term {
  term_kind kind;
  std::uint32_t bits;
  std::uint32_t left, right;
  std::uint64_t value;
};

enum item_access_flag : std::uint32_t {
  access_writes = 1U << 0,
  access_is_certain = 1U << 1, // every item that passes all the bounds makes it
};

// A load or store of 1, 2, 4 or 8 bytes, which are aligned to their size.
struct item_access {
  std::uint32_t address; // a term
  std::uint32_t size;
  std::uint32_t flags;
};

enum item_bound_flag : std::uint32_t { bound_is_signed = 1U << 0, bound_is_strict = 1U << 1 };

// An item for which this comparison of two terms fails stores nothing.
struct item_bound {
  std::uint32_t lesser, greater;
  std::uint32_t flags;
};

} // namespace sheaf::abi
