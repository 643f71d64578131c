// Undoes prologue.hpp.
#pragma pop_macro("SHEAF_IN_HEADER")
#ifndef SHEAF_IN_HEADER
#include <sycl/detail/restore_macros.inc>
#endif
