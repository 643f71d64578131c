#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/backend.hpp>

#include <sycl/detail/epilogue.hpp>
