#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/image.hpp>
#include <sycl/vec.hpp>

#include <sycl/detail/epilogue.hpp>
