// NVIDIA's ptxas and fatbinary.
#pragma once

#include "compiler/ir.hpp"

#include <llvm/ADT/StringMap.h>

namespace sheaf::compiler::cuda {

struct toolkit {
  std::string root;
  std::vector<std::string> ptxas_arguments; // the user's
};

struct kernel_usage {
  std::uint32_t registers = 0, shared_memory = 0, stack = 0;
};

struct assembled {
  std::string fat_binary; // of one cubin, so that the choice among images stays the plugin's
  llvm::StringMap<kernel_usage> usage;
};

llvm::Expected<assembled> assemble(llvm::StringRef ptx, const std::string& architecture, bool relocatable,
                                   bool line_tables, const toolkit& tools);

} // namespace sheaf::compiler::cuda
