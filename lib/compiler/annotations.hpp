// The front end speaks to the pass through annotate attributes, which survive in the IR.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace sheaf::compiler::annotation {

inline constexpr llvm::StringLiteral prefix = "sheaf.";

inline constexpr llvm::StringLiteral external = "sheaf.external";
inline constexpr llvm::StringLiteral device_global = "sheaf.device_global";
// On a kernel's entry. Its arguments are the hashes of a kernel_fingerprint.
inline constexpr llvm::StringLiteral kernel = "sheaf.kernel";
// Also on an entry. Its arguments are whether the launch adds state, then the four fields of each
// abi::closure_member.
inline constexpr llvm::StringLiteral closure = "sheaf.closure";
// Also on an entry. Its arguments are pairs: an offset in the argument block, and the 32-bit value there.
inline constexpr llvm::StringLiteral constant_arguments = "sheaf.constant_arguments";

// The headers put these on the classes that are an abi::member_kind of their own, or on a base of them.
inline constexpr llvm::StringLiteral accessor = "sheaf.accessor";
inline constexpr llvm::StringLiteral local_accessor = "sheaf.local_accessor";
inline constexpr llvm::StringLiteral local_memory = "sheaf.local_memory";

// SYCL's kernel attributes: the prefix, then the attribute's own name.
inline constexpr llvm::StringLiteral reqd_work_group_size = "sheaf.reqd_work_group_size";
inline constexpr llvm::StringLiteral work_group_size_hint = "sheaf.work_group_size_hint";
inline constexpr llvm::StringLiteral reqd_sub_group_size = "sheaf.reqd_sub_group_size";
inline constexpr llvm::StringLiteral device_has = "sheaf.device_has";

// Starts the headers' form of a property, whose first argument is an abi::function_property. The scan gives
// it one of the names above, or of these.
inline constexpr llvm::StringLiteral property = "sheaf.property";
inline constexpr llvm::StringLiteral max_work_group_size = "sheaf.max_work_group_size";
inline constexpr llvm::StringLiteral max_linear_work_group_size = "sheaf.max_linear_work_group_size";
inline constexpr llvm::StringLiteral root_sync = "sheaf.root_sync";
inline constexpr llvm::StringLiteral scratch_memory = "sheaf.scratch_memory";
inline constexpr llvm::StringLiteral argument_count = "sheaf.argument_count";

// On a class whose vtable device code may need.
inline constexpr llvm::StringLiteral device_class = "sheaf.device_class";

} // namespace sheaf::compiler::annotation
