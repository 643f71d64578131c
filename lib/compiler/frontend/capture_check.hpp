// Finds captures that do not survive being copied to a device as bytes.
#pragma once

#include "compiler/frontend/closure.hpp"
#include "compiler/options.hpp"

#include <llvm/ADT/DenseSet.h>

namespace clang {
class Sema; // NOLINT(readability-identifier-naming)
}

namespace sheaf::compiler {

// Use it at the end of the file, when every specialization of sycl::is_device_copyable has been seen.
class capture_check {
public:
  capture_check(clang::Sema& sema, const options& settings);

  // A standard type that owns memory is an error. `this`, a reference and any other type that is not device
  // copyable may work, so they get a warning.
  void check(const closure_part& closure);

private:
  void check_part(const closure_part& part, clang::SourceLocation place, const std::string& name);
  bool is_declared_copyable(clang::QualType type);
  bool is_copyable(const closure_part& part);
  bool owns_memory(clang::QualType type);
  void report(severity level, clang::SourceLocation place, const llvm::Twine& message);

  clang::Sema& sema_;
  severity warning_level_;
  llvm::DenseSet<std::pair<clang::SourceLocation, severity>>
      reported_; // one message serves all instances of a template
};

} // namespace sheaf::compiler
