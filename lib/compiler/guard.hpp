// Stands between a back end and the user, who should see a compile error and never a crash.
#pragma once

#include "compiler/remarks.hpp"
#include "compiler/target.hpp"

namespace sheaf::compiler {

// While it lives, it has LLVM's fatal errors. Several threads may compile through it.
class crash_guard {
public:
  crash_guard();
  crash_guard(const crash_guard&) = delete;
  crash_guard& operator=(const crash_guard&) = delete;
  ~crash_guard();

  // Compiles `bitcode` for the device. If it fails, crashes, or LLVM reports an error, it is run again on
  // fewer and fewer kernels, so that the error can name the one at fault.
  llvm::Error compile(llvm::StringRef bitcode, container::part& part, const target& device,
                      std::vector<remark>& remarks) const;
};

} // namespace sheaf::compiler
