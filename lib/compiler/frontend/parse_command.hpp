// Derives the command of a device parse from the host's.
#pragma once

#include "compiler/source_facts.hpp"

namespace clang {
class ASTReader;          // NOLINT(readability-identifier-naming)
class CompilerInvocation; // NOLINT(readability-identifier-naming)
class CompilerInstance;   // NOLINT(readability-identifier-naming)
} // namespace clang

namespace sheaf::compiler {

// Fills in the arguments, the host's processor and piped source. `reader` has the precompiled files, if any.
void describe_parse_command(clang::CompilerInstance& compiler, clang::ASTReader* reader, source_facts& facts);

// Whether the command has a sanitizer or a kind of coverage that reaches kernels.
bool instruments_kernels(const clang::CompilerInvocation& invocation);

} // namespace sheaf::compiler
