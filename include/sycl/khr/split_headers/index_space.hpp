#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/item.hpp>
#include <sycl/nd_item.hpp>

#include <sycl/detail/epilogue.hpp>
