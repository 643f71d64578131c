// Sheaf's own exp, log, pow, sin and their kin, from device/wide_maths.cpp.
//
// Each is a private function of scalars with no effects, loop or table, and is safe on any bits. Only sin,
// cos and tan have a branch, which takes a huge angle to the C library. They are optimised already and have
// no fast-math flags, so the same operations on vectors give the same bits.
#pragma once

#include "compiler/ir.hpp"

namespace sheaf::compiler::cpu {

// Followed by the name that the function has in the C library.
inline constexpr llvm::StringLiteral wide_maths_prefix = "__sheaf_wide_";

// Replaces the module's calls of the C library and of LLVM's intrinsics, where there is such a function.
llvm::Error link_wide_maths(llvm::Module& module);

} // namespace sheaf::compiler::cpu
