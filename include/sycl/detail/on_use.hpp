// Puts off the compiler's work on what few programs use, until one does.
#pragma once

// In place of `inline`. The functions that an inline function calls are instantiated in every file that
// includes it; those that a template calls, only where it is called itself.
#define SHEAF_ON_USE template <int = 0>

namespace sycl::detail {

// Even a template has the classes that it uses instantiated at once, unless they depend on a parameter.
template <class T, class Parameter> struct on_use {
  using type = T;
};
template <class T, class Parameter> using on_use_t = typename on_use<T, Parameter>::type;

} // namespace sycl::detail
