// Not among the SOURCES of add_sycl_to_target, so it stays with the project's compiler.
#if defined(__clang__) && !defined(__clang_analyzer__)
#error "this file should be compiled by g++"
#endif
