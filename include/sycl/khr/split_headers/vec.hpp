#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/aliases.hpp>

#include <sycl/detail/epilogue.hpp>
