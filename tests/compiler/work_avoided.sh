#!/usr/bin/env bash
# Work that the compiler leaves undone.
# shellcheck source=tests/support/shell.sh
source "$SHEAF_TEST_SUPPORT"

cat >plain.cpp <<'SOURCE'
#include <sycl/queue.hpp>
void finish(sycl::queue& q) { q.wait(); }
SOURCE
sheaf++ -c plain.cpp
expect_no_output sheaf_images readelf --sections --wide plain.o
expect_no_output __sheaf_register nm plain.o

# A time trace shows the passes over device code. The SLP vectoriser is spared a very long block.
cat >unrolled.cpp <<'SOURCE'
#include <sycl/queue.hpp>
template <int... I> void square(sycl::queue& q, int* a, std::integer_sequence<int, I...>) {
  q.single_task([=] { ((a[I] *= a[I]), ...); });
}
void run(sycl::queue& q, int* a) { square(q, a, std::make_integer_sequence<int, STEPS>()); }
SOURCE
trace_of() {
  sheaf++ --offload-arch=x86-64 -fbracket-depth=512 -DSTEPS="$1" -ftime-trace=trace.json -c unrolled.cpp
  grep -o 'Total [A-Za-z]*' trace.json
}
expect_output SLPVectorizerPass trace_of 8
expect_no_output SLPVectorizerPass trace_of 400
