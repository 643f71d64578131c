// All of SYCL 2020, with the extensions that Sheaf supports.
#pragma once

#include <sycl/detail/standard_headers.hpp>
#include <sycl/version.hpp>

// Platforms, devices and errors

// Queues and memory

// Kernel bundles

// Work-items, groups and atomics

// Vectors and maths

// Extensions
