// The macros that identify the language and the implementation.
#pragma once

#if __cplusplus < 201703L
#error "SYCL 2020 needs C++17 or later"
#endif

// sheaf++ defines these two as well, for code that tests them before it includes anything.
#ifndef SYCL_LANGUAGE_VERSION
#define SYCL_LANGUAGE_VERSION 202012L
#endif
#ifndef SYCL_IMPLEMENTATION_SHEAF
#define SYCL_IMPLEMENTATION_SHEAF 1
#endif

#define SYCL_FEATURE_SET_FULL 1

// Programs written for DPC++ compare this date to learn which spelling of an extension to use.
#define __SYCL_COMPILER_VERSION 20250101
