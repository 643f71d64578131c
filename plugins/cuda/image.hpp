// Programs of a GPU: images that the driver has loaded as modules.
#pragma once

#include "common/stored_program.hpp"
#include "cuda/kernel.hpp"

#include <set>

namespace sheaf::plugin::cuda {

struct program_source;

class linked_code {
public:
  using kernel_type = kernel;

  linked_code(abi::device_object* owner, std::span<const stored_image* const> images);
  linked_code(const linked_code&) = delete;
  linked_code& operator=(const linked_code&) = delete;
  ~linked_code();

  void bind_global(const char* symbol, void* address);
  void offer_source(const abi::image_view& image);
  std::unique_ptr<kernel> make_kernel(const abi::entry_view& entry) const;
  // The context is current.
  CUfunction find_function(const char* symbol) const;

private:
  device& gpu_;
  // One for each self-contained image, and one for all the relocatable ones together.
  std::vector<owned_module> modules_;
  std::set<std::string> recursive_when_linked_;  // kernels
  std::shared_ptr<const program_source> source_; // null unless its kernels may be specialized
};

// The context is current. A kernel of the plugin's own, which the driver compiles at a device's first call
// with that text. `ptx` is static; the kernel is kept as long as the device.
CUfunction built_in_kernel(device& gpu, const char* ptx, const char* symbol);

// The context is current. Compiles PTX for the device without loading it, which would wait for running
// kernels.
std::string compile_to_cubin(device& gpu, const std::string& ptx);

using program = stored_program<linked_code>;

} // namespace sheaf::plugin::cuda
