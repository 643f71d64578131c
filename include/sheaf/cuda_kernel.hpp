// How the CUDA plugin calls compiled kernels. Stored in users' objects: frozen.
//
// A single task or nd_range kernel has one parameter, the argument block. A range kernel has two:
// a cuda_range, then the argument block. So has the wide entry of an nd_range kernel: there size[0] counts
// the work-groups along x, and block b runs those from b.x * w to b.x * w + w - 1.
#pragma once

#include <sheaf/kernel.hpp>

namespace sheaf::abi {

// Blocks of any shape may cover the range; threads outside it do nothing, also if it is empty. Thread t of
// block b runs item b * blockDim + t on each axis the kernel has. A wide entry with w items a thread runs x =
// (b.x * w + j) * blockDim.x + t.x for each j below w.
struct cuda_range {
  std::uint64_t size[axes];
  // Zero, unless the blocks do not fit the grid's y or z. Then the grid is a line, and these are
  // the counts of blocks along x and y, by which the kernel unfolds blockIdx.x.
  std::uint32_t folded_x, folded_y;
};

// A flat entry is a wide one for thin ranges, with "flat" for the first "wide" in its symbol. It runs the
// items in their linear order, as if they were one row, and so there must be fewer than 2^31. It divides by
// size[0] and size[1] with folded_x and folded_y: for a size s, and the least l with s <= 2^l, each holds
// 2^(31 + l) / s, rounded up.
inline constexpr unsigned cuda_flat_bits = 31;

// PTX can declare no more shared memory than this. With entry_takes_static_local_memory, a launch rounds the
// size of its local accessors up to max_argument_alignment, and adds the entry's static_local_memory.
inline constexpr std::uint32_t cuda_max_declared_local_memory = 48 * 1024;

// A fragment is one item of a kernel as PTX, a statement or a label on each line: .version, .target and
// .address_size; its own tables and functions, whose names start with the prefix; the mark; and the body of a
// function. There a line "#KIND NUMBER SIZE REGISTER" is a hole, and a register of one byte has 16 bits.
//   load, store     the access NUMBER of its summary
//   capture         the argument block's bytes at offset NUMBER
//   coordinate, range_size, local_id, group_id, local_size, group_count      for the axis NUMBER
//   begin_item      of a reduction, whose fragment is its whole kernel: REGISTER has the item's number
//   end_item
inline constexpr char fragment_own_prefix[] = "sheaf_own_";
inline constexpr char fragment_body_mark[] = "#body\n";

} // namespace sheaf::abi
