// Programs and kernels of the CPU device.
#pragma once

#include "common/stored_program.hpp"
#include "cpu/launch.hpp"
#include "cpu/linker.hpp"

namespace sheaf::plugin::cpu {

class linked_code {
public:
  using kernel_type = kernel;

  linked_code(abi::device_object* owner, std::span<const stored_image* const> images);
  void bind_global(const char* symbol, void* address);
  std::unique_ptr<kernel> make_kernel(const abi::entry_view& entry) const;

private:
  linked_objects code_;
};

using program = stored_program<linked_code>;

} // namespace sheaf::plugin::cpu
