// Runs the tools that the pass needs, without a shell.
#pragma once

#include "compiler/ir.hpp"

#include <llvm/ADT/SmallString.h>

namespace sheaf::compiler {

// A private temporary folder, removed with all that is in it.
class temporary_folder {
public:
  static llvm::Expected<std::unique_ptr<temporary_folder>> create();
  ~temporary_folder();

  // Through /proc, so that it has none of TMPDIR's characters: some tools split paths at commas.
  [[nodiscard]] std::string path(llvm::StringRef name) const;
  llvm::Error write(llvm::StringRef name, llvm::StringRef content) const;
  llvm::Expected<std::string> read(llvm::StringRef name) const;

  // Returns what the program printed. If it fails, that is part of the error.
  llvm::Expected<std::string> run(const std::vector<std::string>& command, llvm::StringRef input = {}) const;

private:
  llvm::SmallString<128> root_;
  int descriptor_ = -1; // of the folder
};

} // namespace sheaf::compiler
