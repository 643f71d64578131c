// A hierarchical kernel runs each work-group on one thread. Here it gets a second form, with a thread for
// each item, if that can be shown to do the same.
#pragma once

#include "compiler/target.hpp"

namespace sheaf::compiler {

// The attribute of the first form.
inline constexpr llvm::StringLiteral one_thread_a_group = "sheaf-one-thread-a-group";

// Compiles the part with each second form as one more kernel, and lists those in the new images'
// `real_groups`.
llvm::Error compile_with_real_groups(llvm::Module& module, container::part& part, const target& device);

} // namespace sheaf::compiler
