// The rows of builtins.hpp for <sycl/detail/texture_builtins.hpp>.
#pragma once

#include <sycl/detail/texture_builtins.hpp>

#define SHEAF_TEXTURE_BUILTINS(row)
