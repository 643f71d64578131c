// What a kind of device adds to the compiler. Shared code knows targets only through this interface.
#pragma once

#include "compiler/ir.hpp"
#include "compiler/options.hpp"

#include "container/unit.hpp"

namespace sheaf::compiler {

// One kind of device, and one architecture of it if each needs its own parse.
class target {
public:
  virtual ~target() = default;

  // For messages.
  [[nodiscard]] virtual std::string name() const = 0;
  // What a parse for this target defines and the host's does not. A target that runs the host's
  // instructions has none, and never a parse of its own.
  [[nodiscard]] virtual llvm::ArrayRef<llvm::StringLiteral> macros() const { return {}; }
  // The arguments that turn clang -cc1 to this target.
  [[nodiscard]] virtual llvm::Expected<std::vector<std::string>> parse_arguments() const {
    return std::vector<std::string>();
  }
  // Adds images to `part`. `module` holds just its code: its kernels under their symbols, or its exports.
  virtual llvm::Error compile(llvm::Module& module, container::part& part) const = 0;
};

using target_list = std::vector<std::unique_ptr<target>>;

// Those that `settings` ask for, which they refer to.
target_list make_targets(const options& settings);

llvm::Error compile_for_cpu(llvm::Module& module, container::part& part, const options& settings);
llvm::Error compile_for_cuda(llvm::Module& module, container::part& part, const std::string& architecture,
                             const options& settings);

} // namespace sheaf::compiler
