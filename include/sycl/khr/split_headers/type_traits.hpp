#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/aspect.hpp>
#include <sycl/device_copyable.hpp>
#include <sycl/functional.hpp>
#include <sycl/group.hpp>
#include <sycl/property_list.hpp>

#include <sycl/detail/epilogue.hpp>
