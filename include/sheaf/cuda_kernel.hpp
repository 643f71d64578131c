// How the CUDA plugin calls compiled kernels. Stored in users' objects: frozen.
//
// A single task or nd_range kernel has one parameter, the argument block. A range kernel has two:
// a cuda_range, then the argument block.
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
