// The debug form of CPU kernels: their code as clang made it, not inlined and not optimised, as functions of
// the host's module. The host's pipeline then instruments it and writes its debug information, as for any
// other function. See <sheaf/cpu_debug.hpp>.
#pragma once

#include "compiler/unit_builder.hpp"

namespace sheaf::compiler::debug {

// Gives the unit's last part its debug form. `code` is the parse with the host's triple, and `roots` are the
// indices of the part's kernels in it. `lifted` is the part's ordinary code, which has passed all checks.
//
// A part of kernels gets its CPU image here, and `lifted` is spent. The exports of any other part are changed
// in `lifted`, for the target to compile: they call their debug forms if a kernel's debug form calls them.
llvm::Error add_form(const device_code& code, llvm::ArrayRef<std::size_t> roots, llvm::Module& lifted,
                     llvm::Module& host, built_unit& built, const options& settings);

} // namespace sheaf::compiler::debug
