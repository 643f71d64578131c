// The C++ library reports misuse through functions such as std::__throw_domain_error. So that at(), get() and
// the special functions can run on a device, a call of one becomes a failed assertion.
#pragma once

#include "compiler/ir.hpp"

namespace sheaf::compiler {

// Reports, at the builder's line of the source, that `expectation` does not hold. The call does not return.
void fail_assertion(builder& build, llvm::StringRef expectation);

bool is_throw_helper(llvm::StringRef symbol);
void assert_instead_of_throwing(llvm::Module& module);

} // namespace sheaf::compiler
