// DPC++'s header for fixed_size_group.
#pragma once

#include <sycl/ext/oneapi/experimental/non_uniform_groups.hpp>
