#!/usr/bin/env bash
# Which calls stay calls, and the limit of a kernel's size.
# shellcheck source=tests/support/shell.sh
source "$SHEAF_TEST_SUPPORT"

cat >kernel.hpp <<'SOURCE'
#include <sycl/detail/builtins.hpp>
#include <sycl/detail/kernel_entry.hpp>
#define KERNEL(name, ...)                                          \
  struct name { void operator()() const { __VA_ARGS__; } int* p; }; \
  auto* slot_##name = sycl::detail::slot_of_entry<name, name, name, sheaf::abi::kernel_kind::nd_range, 1>();
template <int Depth> MARK int tree(int x) {
  if constexpr (Depth == 0) { return LEAF; } else { return tree<Depth - 1>(x + Depth) ^ tree<Depth - 1>(x * 3); }
}
SOURCE
write() { { echo '#include "kernel.hpp"' && cat; } >"$1"; }
compile() { sheaf++ -O2 --offload-arch=x86-64 -DMARK='__attribute__((noinline))' -DLEAF='x * x' -w "$@" -c -o out.o; }
# The symbols of the CPU's image.
symbols_of() {
  compile "$@"
  rm -rf images
  sheaf-inspect --extract images out.o >/dev/null
  nm --demangle images/*
}

write tree.cpp <<<'KERNEL(walker, p[0] = tree<DEPTH>(p[1]); __sheaf_group_barrier(); p[2] = tree<1>(p[3]))'
expect_output 'tree<0>' symbols_of tree.cpp -DDEPTH=3
expect_no_output 'tree<' symbols_of tree.cpp -DDEPTH=3 -DMARK=
expect_no_output 'tree<' symbols_of tree.cpp -DDEPTH=3 --sheaf-disable=calls
# These flags mark every function noinline.
expect_no_output 'tree<' symbols_of tree.cpp -DDEPTH=3 -DMARK= -O0
expect_no_output 'tree<' symbols_of tree.cpp -DDEPTH=3 -DMARK= -fno-inline-functions
expect_no_output 'tree<' symbols_of tree.cpp -DDEPTH=3 -DMARK= -include <(echo '#pragma clang optimize off')

# Only a kernel that runs as fibers calls the plugin for its ids and barriers.
expect_no_output __sheaf_cpu_ symbols_of tree.cpp -DDEPTH=40 -DLEAF='x * __sheaf_local_id(0)'
expect_no_output __sheaf_cpu_ symbols_of tree.cpp -DDEPTH=4 -DLEAF='(__sheaf_group_barrier(), x * x)'
expect_output __sheaf_cpu_group_barrier symbols_of tree.cpp -DDEPTH=40 -DLEAF='(__sheaf_group_barrier(), x * x)'

# A kept function is judged with its callers' constants, as an inlined one is.
write strict.cpp <<'SOURCE'
MARK int half(int x, bool is_strict) { if (is_strict && x % 2 != 0) throw x; return x / 2; }
KERNEL(halver, *p = half(*p, STRICT))
SOURCE
compile strict.cpp -DSTRICT=false
expect_error "kernel 'halver' reaches a 'throw'" compile strict.cpp -DSTRICT=true

limit=--sheaf-max-kernel-size
expect_error "kernel 'walker' would have too many instructions once 'int tree<" \
  compile tree.cpp -DDEPTH=40 -DLEAF='*(int*)__sheaf_static_local_memory(4, 4) += x' $limit=5000
write unrolled.cpp <<'SOURCE'
KERNEL(unrolled, _Pragma("unroll TRIPS") for (int i = 0; i < p[0]; ++i)
  _Pragma("clang loop unroll(full)") for (int j = 0; j < TRIPS; ++j) p[i + j + 1] *= p[i])
SOURCE
expect_error "once inlined and unrolled; the limit is 500000" compile unrolled.cpp -DTRIPS=1000
expect_error "the limit is 100," compile unrolled.cpp -DTRIPS=4 $limit=100
compile unrolled.cpp -DTRIPS=4 $limit=1000
expect_error "$limit is from 1 to 4294967295, not 'big'" compile unrolled.cpp $limit=big
