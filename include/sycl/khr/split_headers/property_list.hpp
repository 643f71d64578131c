#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/property_list.hpp>

#include <sycl/detail/epilogue.hpp>
