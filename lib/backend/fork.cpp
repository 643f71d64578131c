#include "backend/fork.hpp"

#include "support/error.hpp"

#include <pthread.h>

namespace sheaf::backend {

bool forked = false;

void watch_for_fork() {
  if (::pthread_atfork(nullptr, nullptr, [] { forked = true; }) != 0) throw std::bad_alloc();
}

void throw_forked_child() {
  fail(errc::runtime, "SYCL cannot be used in the child of a fork() once the parent has used it; "
                      "fork before the first SYCL call, or exec a new program");
}

} // namespace sheaf::backend
