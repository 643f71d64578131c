// Included by both modules.cpp and archived.cpp, which lies in a static archive.
#pragma once

#include <sycl/sycl.hpp>

inline void submit_inline(sycl::queue& queue, int* result) {
  queue.single_task<class inline_kernel>([=] { *result = 7; });
}

namespace archived {
void submit_inline(sycl::queue& queue, int* result);
void submit_anonymous(sycl::queue& queue, int* result);
void submit_static(sycl::queue& queue, int* result);
void submit_clashing(sycl::queue& queue, int* result);
} // namespace archived

// Calls into the shared library in turn.
SYCL_EXTERNAL int cube_plus_one(int value);

class clashing_name;
