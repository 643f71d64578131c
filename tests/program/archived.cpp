#include "exports.hpp"
#include "two_files.hpp"

namespace {
struct file_local {
  void operator()() const { *result = 2; }
  int* result;
};
} // namespace

static void submit_from_static(sycl::queue& queue, int* result) {
  queue.single_task([=] { *result = 2; });
}

int cube_plus_one(int value) { return cube(value) + 1; }

void archived::submit_inline(sycl::queue& queue, int* result) { ::submit_inline(queue, result); }
void archived::submit_anonymous(sycl::queue& queue, int* result) { queue.single_task(file_local{result}); }
void archived::submit_static(sycl::queue& queue, int* result) { submit_from_static(queue, result); }
void archived::submit_clashing(sycl::queue& queue, int* result) {
  queue.single_task<clashing_name>([=] { *result = 2; });
}
