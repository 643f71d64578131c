// The front end speaks to the pass through annotate attributes, which survive in the IR.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace sheaf::compiler::annotation {

inline constexpr llvm::StringLiteral prefix = "sheaf.";

inline constexpr llvm::StringLiteral external = "sheaf.external";
inline constexpr llvm::StringLiteral device_global = "sheaf.device_global";
// On a kernel's entry. Its arguments are the three hashes of a kernel_fingerprint.
inline constexpr llvm::StringLiteral kernel = "sheaf.kernel";

// SYCL's kernel attributes: the prefix, then the attribute's own name.
inline constexpr llvm::StringLiteral reqd_work_group_size = "sheaf.reqd_work_group_size";
inline constexpr llvm::StringLiteral work_group_size_hint = "sheaf.work_group_size_hint";
inline constexpr llvm::StringLiteral reqd_sub_group_size = "sheaf.reqd_sub_group_size";
inline constexpr llvm::StringLiteral device_has = "sheaf.device_has";

} // namespace sheaf::compiler::annotation
