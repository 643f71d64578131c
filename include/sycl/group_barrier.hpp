// DPC++'s header for group_barrier.
#pragma once

#include <sycl/group.hpp>
