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

} // namespace sheaf::abi
