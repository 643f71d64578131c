#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/stream.hpp>

#include <sycl/detail/epilogue.hpp>
