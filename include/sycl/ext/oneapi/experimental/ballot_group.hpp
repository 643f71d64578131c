// DPC++'s header for ballot_group.
#pragma once

#include <sycl/ext/oneapi/experimental/non_uniform_groups.hpp>
