// What a command becomes. Each of these is one driver call on a stream, or one node of a graph.
#pragma once

#include "cuda/driver.hpp"

#include <sheaf/cuda_kernel.hpp>

#include <array>

namespace sheaf::plugin::cuda {

using launch_shape = std::array<unsigned, abi::axes>;

// Borrows the arguments.
struct kernel_operation {
  enum class convention : std::uint8_t { block, range_and_block, packed };

  CUfunction function = nullptr;
  launch_shape grid{1, 1, 1}, block{1, 1, 1};
  unsigned local_memory_size = 0;
  bool may_start_early = false; // it waits for its predecessor by itself
  convention passes = convention::block;
  const void* arguments = nullptr;
  std::size_t argument_size = 0;
  abi::cuda_range range{};
};

// A kernel operation as the driver takes it. It points into itself and into the operation.
class kernel_parameters : public CUDA_KERNEL_NODE_PARAMS {
public:
  explicit kernel_parameters(const kernel_operation& launch) : CUDA_KERNEL_NODE_PARAMS{} {
    func = launch.function;
    gridDimX = launch.grid[0], gridDimY = launch.grid[1], gridDimZ = launch.grid[2];
    blockDimX = launch.block[0], blockDimY = launch.block[1], blockDimZ = launch.block[2];
    sharedMemBytes = launch.local_memory_size;

    auto& source = const_cast<kernel_operation&>(launch); // the driver only reads
    void* arguments = const_cast<void*>(launch.arguments);
    if (launch.passes != kernel_operation::convention::packed) {
      pointers_ = {&source.range, arguments};
      kernelParams = &pointers_[launch.passes == kernel_operation::convention::block ? 1 : 0];
    } else if (launch.argument_size != 0) {
      pointers_ = {CU_LAUNCH_PARAM_BUFFER_POINTER, arguments, CU_LAUNCH_PARAM_BUFFER_SIZE,
                   &source.argument_size, CU_LAUNCH_PARAM_END};
      extra = pointers_.data();
    }
  }
  kernel_parameters(const kernel_parameters&) = delete;
  kernel_parameters& operator=(const kernel_parameters&) = delete;

private:
  std::array<void*, 5> pointers_{};
};

// A line of elements of 1, 2 or 4 bytes.
using set_operation = CUDA_MEMSET_NODE_PARAMS;

using copy_operation = CUDA_MEMCPY3D;

inline bool is_linear(const copy_operation& copy) { return copy.Height == 1 && copy.Depth == 1; }

// Receives the operations of a command, which must run in that order.
class operation_sink {
public:
  virtual void add(const kernel_operation& launch) = 0;
  virtual void add(const set_operation& set) = 0;
  virtual void add(const copy_operation& copy) = 0;

protected:
  ~operation_sink() = default;
};

} // namespace sheaf::plugin::cuda
