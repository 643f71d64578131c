#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/event.hpp>

#include <sycl/detail/epilogue.hpp>
