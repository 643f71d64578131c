// The functions that device code may call without defining them.
#pragma once

#include "compiler/ir.hpp"
#include "compiler/texture_builtins.hpp"

#include <sycl/detail/async_builtins.hpp>
#include <sycl/detail/builtins.hpp>
#include <sycl/detail/matrix_builtins.hpp>

namespace sheaf::compiler {

// clang-format off
// A row for each function of <sycl/detail/builtins.hpp>: its name after "__sheaf_", what the optimiser may
// assume of it (see builtins.cpp), and whether items see each other's stores across it.
#define SHEAF_BUILTINS(row) \
  SHEAF_TEXTURE_BUILTINS(row) \
  row(is_device, pure, false) \
  row(has, pure, false) \
  row(local_id, pure, false) \
  row(local_size, pure, false) \
  row(group_id, pure, false) \
  row(group_count, pure, false) \
  row(lane_id, pure, false) \
  row(sub_group_width, pure, false) \
  row(group_barrier, ordered, true) \
  row(reuse_barrier, ordered, false) \
  row(sub_group_barrier, ordered, true) \
  row(shuffle, ordered, false) \
  row(ballot, ordered, false) \
  row(sub_group_reduce, ordered, false) \
  row(group_count_if, ordered, true) \
  row(part_barrier, ordered, true) \
  row(part_shuffle, ordered, false) \
  row(part_ballot, ordered, false) \
  row(running_lanes, ordered, false) \
  row(tangle, ordered, false) \
  row(root_barrier, ordered, true) \
  row(scoped, pure, false) \
  row(fence, ordered, true) \
  row(read_only, pure, false) \
  row(local_memory, pure, false) \
  row(static_local_memory, distinct, false) \
  row(collective_memory, pure, false) \
  row(space_of, pure, false) \
  row(begin_item, ordered, false) \
  row(item_coordinate, ordered, false) \
  row(end_item, ordered, false) \
  row(begin_items, ordered, false) \
  row(end_items, ordered, false) \
  row(refuse, distinct, false) \
  row(matrix_multiply, distinct, false) \
  row(matrix_load, distinct, false) \
  row(matrix_transpose, ordered, false) \
  row(start_copy, distinct, false) \
  row(await_copies, ordered, true) \
  row(barrier_step, distinct, true) \
  row(yield, ordered, true) \
  row(prefetch, distinct, false) \
  row(specialization_constant, ordered, false)
// clang-format on

namespace builtin {
// The assertion fails if the header has no such function.
#define SHEAF_NAME_BUILTIN(name, effects, synchronises)                                                      \
  static_assert(std::is_function_v<decltype(::__sheaf_##name)>);                                             \
  inline constexpr llvm::StringLiteral name = "__sheaf_" #name;
SHEAF_BUILTINS(SHEAF_NAME_BUILTIN)
#undef SHEAF_NAME_BUILTIN

// Starts the name of a maths function that keeps its portable body until a target is chosen, which may have a
// better one.
inline constexpr llvm::StringLiteral maths_prefix = "__sheaf_math_";
// Stands for a kernel attribute, with its annotation's name and arguments, until the kernel is whole.
inline constexpr llvm::StringLiteral attribute = "__sheaf_attribute";
} // namespace builtin

inline constexpr llvm::StringLiteral assert_function = "__assert_fail";
inline constexpr llvm::StringLiteral printf_function = "printf";

bool is_builtin(llvm::StringRef name);
bool is_synchronising_builtin(llvm::StringRef name);
// The barriers, shuffles and votes that every target has.
bool waits_for_other_items(llvm::StringRef name);
bool is_libm_function(llvm::StringRef name);
inline bool is_maths_function(llvm::StringRef name) {
  return is_libm_function(name) || name.starts_with(builtin::maths_prefix);
}
// Tells the optimiser what a declared builtin or libm function does. Device maths never sets errno.
void describe_effects(llvm::Function& declaration);

// Removes the reuse barriers that `kernels` pass only once, and makes the others group barriers.
void settle_reuse_barriers(llvm::Module& module, llvm::ArrayRef<llvm::Function*> kernels);

// Where the kernel's calls of static_local_memory lie in one block.
struct static_arrays {
  llvm::DenseMap<const llvm::CallInst*, std::uint64_t> offsets;
  std::uint64_t size = 0;
};
static_arrays lay_out_static_arrays(llvm::Function& kernel, std::uint64_t least_alignment);

// Lets the portable maths functions be inlined. Call it once the target has replaced those that it does
// better.
void inline_portable_maths(llvm::Module& module);

// Folds __sheaf_has and removes the branches that it rules out.
void fold_features(llvm::Module& module, llvm::function_ref<bool(sycl::detail::device_feature)> has);

template <class Enum> Enum enum_argument(const llvm::CallInst& call, unsigned index, Enum otherwise = {}) {
  return static_cast<Enum>(constant_argument(call, index).value_or(static_cast<std::uint64_t>(otherwise)));
}

} // namespace sheaf::compiler
