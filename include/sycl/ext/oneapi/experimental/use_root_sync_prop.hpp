// DPC++'s header for use_root_sync.
#pragma once

#include <sycl/ext/oneapi/experimental/root_group.hpp>
