// Finds out whether the source tests a device's macro, and how it could be parsed again.
#pragma once

#include "compiler/options.hpp"
#include "compiler/source_facts.hpp"

namespace clang {
class CompilerInstance; // NOLINT(readability-identifier-naming)
}

namespace sheaf::compiler {

// Call it at the end of the file. It also sees to it that -MD lists the headers of device parses.
source_facts survey_source(clang::CompilerInstance& compiler, const options& settings);
// Gives only the macros that the source names in a device parse.
source_facts survey_device_parse(clang::CompilerInstance& compiler, const options& settings);

} // namespace sheaf::compiler
