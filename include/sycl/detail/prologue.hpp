// Each public header starts with this file and ends with epilogue.hpp. Between the outermost pair, the
// program's macros do not apply to the names that the headers use, such as N, T or width.
#pragma push_macro("SHEAF_IN_HEADER")
#ifndef SHEAF_IN_HEADER
#define SHEAF_IN_HEADER
#include <sycl/detail/hide_macros.inc>
#include <sycl/version.hpp>
#endif
