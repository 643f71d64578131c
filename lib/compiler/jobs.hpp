// Spreads a compile's independent pieces over cores that the build is not using.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstddef>

namespace sheaf::compiler {

// Calls `job` with each index below `count`, on at most `most_threads` threads, and returns when all are
// done. Each thread but the caller's takes a token from make's job server; without a server it needs an idle
// core. Jobs that run at once must not share an LLVMContext.
void run_jobs(std::size_t count, unsigned most_threads, llvm::function_ref<void(std::size_t)> job);

} // namespace sheaf::compiler
