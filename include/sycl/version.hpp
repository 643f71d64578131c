// The macros that identify the language and the implementation. sheaf++ also gives them on the command line.
#pragma once

#ifndef SYCL_LANGUAGE_VERSION
#define SYCL_LANGUAGE_VERSION 202012L
#endif
#ifndef SYCL_IMPLEMENTATION_SHEAF
#define SYCL_IMPLEMENTATION_SHEAF 1
#endif
