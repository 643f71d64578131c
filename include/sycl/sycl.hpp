// All of SYCL 2020, with the extensions that Sheaf supports.
#pragma once

#include <sycl/detail/standard_headers.hpp>
#include <sycl/version.hpp>

// Platforms, devices and errors
#include <sycl/backend.hpp>
#include <sycl/context.hpp>
#include <sycl/device.hpp>
#include <sycl/exception.hpp>
#include <sycl/platform.hpp>
#include <sycl/property_list.hpp>
#include <sycl/ext/intel/info/device.hpp>
#include <sycl/ext/oneapi/experimental/device_architecture.hpp>
#include <sycl/ext/oneapi/info/device.hpp>
#include <sycl/khr/max_work_group_queries.hpp>

// Queues and memory

// Kernel bundles

// Work-items, groups and atomics

// Vectors and maths

// Extensions
