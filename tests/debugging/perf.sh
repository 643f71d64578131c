#!/usr/bin/env bash
# perf names a kernel in either form.
# shellcheck source=tests/support/shell.sh
source "$SHEAF_TEST_SUPPORT"
record() { perf record --quiet --no-buildid-cache -e cpu-clock:u -o samples "$@"; }
record true 2>/dev/null || skip "perf is missing, or may not record here"

cat >busy.cpp <<'SOURCE'
#include <sycl/queue.hpp>
#include <sycl/usm.hpp>
#include <cstdio>
#include <unistd.h>
struct churning {
  void operator()() const { for (unsigned i = 0; i < 100'000'000; ++i) *value = *value * *value + i; }
  unsigned* value;
};
int main() {
  sycl::queue queue{sycl::cpu_selector_v};
  queue.single_task(churning{sycl::malloc_shared<unsigned>(1, queue)}).wait();
  std::printf("/tmp/perf-%d.map\n", getpid());
}
SOURCE

# hottest FLAG...: the function with the most samples, after the file that has it.
hottest() {
  sheaf++ --offload-arch=x86-64 -O0 -g "$@" busy.cpp -o busy
  local map
  map=$(record ./busy)
  perf report -i samples --stdio --quiet --sort dso,symbol >ranking
  rm -f "$map"
  head -1 ranking
}
expect_output "busy " hottest
expect_output "churning::operator()" head -1 ranking
expect_output "group_kernel<churning" hottest --sheaf-optimise-kernels
[[ ! -e $(./busy) ]] || fail "a program that perf did not start has left a map"
