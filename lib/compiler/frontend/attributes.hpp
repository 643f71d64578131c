// SYCL's kernel attributes, which stock clang does not know.
#pragma once

namespace clang {
class Preprocessor; // NOLINT(readability-identifier-naming)
}

namespace sheaf::compiler {

// Clang refuses a plugin's attributes after a lambda's parameters, where users write them. So this
// watches the tokens, and repeats each attribute as an annotate attribute in a place that clang takes:
// beside a leading one, and for a trailing one on a variable at the start of the body. Clang then
// evaluates the arguments, in templates too.
void translate_kernel_attributes(clang::Preprocessor& preprocessor);

} // namespace sheaf::compiler
