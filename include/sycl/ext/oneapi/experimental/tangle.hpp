// DPC++'s header for tangle.
#pragma once

#include <sycl/ext/oneapi/experimental/non_uniform_groups.hpp>
