// What a generated kernel, the harness and the two ways to run a kernel agree on.
#pragma once

#include "fuzz/values.hpp"

#include <array>
#include <span>

namespace sycl {
class handler;
}

namespace fuzz {

enum class launch { range, nd_range, hierarchical };
enum scope { group, sub_group };
enum maths : u32 { sine, cosine, quick_root, quick_power, quick_sine, quick_reciprocal, maths_functions };
inline constexpr u32 maths_arguments = 64;

// By axis: x varies fastest, and unused axes are 1.
using extent = std::array<std::size_t, 3>;

struct shape {
  launch kind;
  int dimensions;
  extent group_size, group_count; // a plain range has groups of one
  u32 stride;                     // elements of each array for each item
  bool is_short;                  // so on a GPU it also runs over enough items for a wide entry
  bool has_constant_tiles, requires_group_size;
  u32 sub_group_size;

  // A short kernel may run as an nd_range that it ignores, behind a bounds test.
  [[nodiscard]] constexpr bool is_padded() const { return is_short && has_constant_tiles; }
  [[nodiscard]] constexpr u32 items_in_group() const {
    return u32(group_size[0] * group_size[1] * group_size[2]);
  }
};

// Where an item is. A plain range has only the first line.
struct position {
  u32 x, y, z;
  u32 group, size, rank;  // the group's number and size, and the item's place in it
  u32 first, width, lane; // the rank at which its sub-group starts, and so on
};

constexpr u32 digest_of(const position& at) {
  return ((((at.x * 7 + at.y) * 7 + at.z) * 7 + at.group) * 7 + at.rank) * 7 + at.lane + at.size + at.width;
}

// All items update these atomically, each with one operation, so the order does not matter.
struct totals {
  u32 sums[4], greatest[4], parities[4];
  i32 smallest;
  u64 long_sum, long_greatest;
  double real_sum;
  float subnormal_sum;
};

// The kernel's capture. An item writes only its own elements of `out`, `digests` and `board`.
struct arguments {
  const void* in[2];
  void* out[2];
  void* alias; // one element after out[0]
  u32 *digests, *board;
  totals* total;
  extent size;
  std::size_t count;
  u32 any, small, divisor; // small is below 9, and divisor from 1 to 4
  u32 phase;               // only in the arguments of `maths`, so that LLVM can work none of them out
  record<u32, 7> table;
};

// A group's local memory. The first half of `words` is shared within sub-groups, and the second is not
// shared.
template <class T> struct local_memory {
  T* tile;
  u32 *words, *cells;
};
inline constexpr u32 local_cells = 3;

template <class Kernel, class Item>
void run_body(const Item& item, std::size_t index, const position& at, const arguments& given,
              local_memory<typename Kernel::shared> local = {}) {
  using first = typename Kernel::first;
  using second = typename Kernel::second;
  Kernel::body(item, index, at, given, static_cast<const first*>(given.in[0]),
               static_cast<const second*>(given.in[1]), static_cast<first*>(given.out[0]),
               static_cast<second*>(given.out[1]), static_cast<first*>(given.alias), local.tile, local.words,
               local.cells);
}

struct kernel_case {
  int number;
  shape form;
  std::array<std::size_t, 2> element_sizes;
  void (*launch_on_device)(sycl::handler&, const arguments&);
  void (*run_on_host)(const arguments&);
};

using maths_launch = void (*)(sycl::handler&, u32* results, u32 index);

// The main function of a generated file. Returns its exit status.
[[gnu::visibility("default")]] int check_kernels(u64 seed, std::span<const kernel_case> kernels,
                                                 maths_launch in_program);

} // namespace fuzz
