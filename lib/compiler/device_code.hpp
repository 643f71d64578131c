// A file's device code between lifting and the targets.
#pragma once

#include "compiler/check.hpp"
#include "compiler/target.hpp"

#include "container/unit.hpp"

#include <llvm/ADT/UniqueVector.h>

namespace sheaf::compiler {

// What all of a file's images agree on about one kernel, or about its exported functions together.
struct root_description {
  container::kernel kernel; // unused for the exports
  std::uint64_t required_aspects = 0;
};

// The host addresses that the container names by index.
using host_symbol_table = llvm::UniqueVector<llvm::GlobalValue*>;

inline std::uint32_t index_of(host_symbol_table& table, llvm::GlobalValue& symbol) {
  return table.insert(&symbol) - 1;
}

// The lifted code of one parse.
struct device_code {
  std::unique_ptr<llvm::Module> module;
  // In the order of the host's kernels, and under their names. Null where this parse's code is unfit.
  std::vector<llvm::Function*> kernels;
  std::vector<llvm::Function*> exports;
  std::vector<std::string> imports, device_globals;
  // Why a kernel is unfit for devices, by kernel; then one element for all the exports.
  std::vector<std::optional<problem>> problems;
  // What it was lifted from, for the debug form, with the kernels in the same order. Its module is the host's
  // or `parsed`; that of a parse for another processor is gone.
  source_scan scan;
  std::unique_ptr<llvm::Module> parsed;
  bool lacks_host_traits = false;
};

// Which types must have the host's layouts: the closure's members, or also all that they point to.
enum class layout_check { closure, all_data };

struct layout_mismatch final : llvm::ErrorInfo<layout_mismatch, llvm::StringError> {
  explicit layout_mismatch(const llvm::Twine& message) : ErrorInfo(message, llvm::inconvertibleErrorCode()) {}
  static inline char ID = 0; // NOLINT(readability-identifier-naming)
};

// Lifts and checks `parsed`, which is the host's module or another parse of the same source. `parsed_for` is
// null for a parse with the host's triple.
llvm::Expected<device_code> make_device_code(const llvm::Module& parsed, source_scan parsed_scan,
                                             const source_scan& host_scan, const target* parsed_for,
                                             layout_check layouts, const options& settings);

// Gives `code` another parse of the same text to make its debug form from.
llvm::Error replace_source(device_code& code, std::unique_ptr<llvm::Module> parsed,
                           const source_scan& host_scan);

// How many of its kernels, and its exports as one, are unfit for devices.
std::ptrdiff_t count_unfit(const device_code& code);

} // namespace sheaf::compiler
