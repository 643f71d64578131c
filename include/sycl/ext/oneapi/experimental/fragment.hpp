// DPC++'s header for fragment.
#pragma once

#include <sycl/ext/oneapi/experimental/non_uniform_groups.hpp>
