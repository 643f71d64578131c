// The functions that device code may call without defining them.
#pragma once

#include "compiler/ir.hpp"

#include <sycl/detail/builtins.hpp>

namespace sheaf::compiler {

// Those of <sycl/detail/builtins.hpp>.
namespace builtin {
inline constexpr llvm::StringLiteral is_device = "__sheaf_is_device";
inline constexpr llvm::StringLiteral has = "__sheaf_has";
inline constexpr llvm::StringLiteral local_id = "__sheaf_local_id";
inline constexpr llvm::StringLiteral local_size = "__sheaf_local_size";
inline constexpr llvm::StringLiteral group_id = "__sheaf_group_id";
inline constexpr llvm::StringLiteral group_count = "__sheaf_group_count";
inline constexpr llvm::StringLiteral lane_id = "__sheaf_lane_id";
inline constexpr llvm::StringLiteral group_barrier = "__sheaf_group_barrier";
inline constexpr llvm::StringLiteral reuse_barrier = "__sheaf_reuse_barrier";
inline constexpr llvm::StringLiteral sub_group_barrier = "__sheaf_sub_group_barrier";
inline constexpr llvm::StringLiteral shuffle = "__sheaf_shuffle";
inline constexpr llvm::StringLiteral ballot = "__sheaf_ballot";
inline constexpr llvm::StringLiteral sub_group_reduce = "__sheaf_sub_group_reduce";
inline constexpr llvm::StringLiteral group_count_if = "__sheaf_group_count_if";
inline constexpr llvm::StringLiteral scoped = "__sheaf_scoped";
inline constexpr llvm::StringLiteral fence = "__sheaf_fence";
inline constexpr llvm::StringLiteral read_only = "__sheaf_read_only";
inline constexpr llvm::StringLiteral local_memory = "__sheaf_local_memory";
inline constexpr llvm::StringLiteral static_local_memory = "__sheaf_static_local_memory";
inline constexpr llvm::StringLiteral group_scratch = "__sheaf_group_scratch";
inline constexpr llvm::StringLiteral space_of = "__sheaf_space_of";
inline constexpr llvm::StringLiteral specialization_constant = "__sheaf_specialization_constant";

// Followed by libdevice's name for the function. It keeps its portable body until a target is chosen.
inline constexpr llvm::StringLiteral maths_prefix = "__sheaf_math_";
// Stands for a kernel attribute, with its annotation's name and arguments, until the kernel is whole.
inline constexpr llvm::StringLiteral attribute = "__sheaf_attribute";
} // namespace builtin

inline constexpr llvm::StringLiteral assert_function = "__assert_fail";
inline constexpr llvm::StringLiteral printf_function = "printf";

bool is_builtin(llvm::StringRef name);
bool is_libm_function(llvm::StringRef name);
// Tells the optimiser what a declared builtin or libm function does. Device maths never sets errno.
void describe_effects(llvm::Function& declaration);

// Removes those that `kernels` pass only once, and makes the others group barriers.
void settle_reuse_barriers(llvm::Module& module, llvm::ArrayRef<llvm::Function*> kernels);

// Once a target has replaced those that it does better.
void inline_portable_maths(llvm::Module& module);

// Folds __sheaf_has and removes the branches that it rules out.
void fold_features(llvm::Module& module, llvm::function_ref<bool(sycl::detail::device_feature)> has);

template <class Enum> Enum enum_argument(const llvm::CallInst& call, unsigned index, Enum otherwise = {}) {
  return static_cast<Enum>(constant_argument(call, index).value_or(static_cast<std::uint64_t>(otherwise)));
}

} // namespace sheaf::compiler
