// DPC++'s <sycl/sycl.hpp> brings the Unified Runtime's handles, and libraries count on that.
#include_next <sycl/sycl.hpp>

#include <sycl/detail/ur.hpp>
