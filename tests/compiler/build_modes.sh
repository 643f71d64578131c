#!/usr/bin/env bash
# However a file is built, its kernels run the device's branch, or the compiler says why they cannot.
# shellcheck source=tests/support/shell.sh
source "$SHEAF_TEST_SUPPORT"
export ONEAPI_DEVICE_SELECTOR='cpu:*'

readonly device=$1
targets=(--offload-arch=x86-64)
if [[ $device == gpu ]]; then
  [[ -n $SHEAF_CUDA_ROOT ]] || skip "no CUDA toolkit"
  targets+=(--offload-arch=compute_90)
fi
build() { sheaf++ "${targets[@]}" "$@"; }

# expect_branches: ./a.out runs the CPU's device branch, and its PTX has the GPU's.
expect_branches() {
  expect_output 'branch 2222' ./a.out
  [[ $device == gpu ]] || return 0
  rm -rf images
  sheaf-inspect --extract images a.out >/dev/null
  expect_output 3333 cat images/*.ptx
}

echo '#define CPU_BRANCH 2222' >device_only.hpp
cat >branch.hpp <<'SOURCE'
#pragma once
#define ON_GPU __NVPTX__
#ifdef __SYCL_DEVICE_ONLY__
#include "device_only.hpp"
#endif
inline int branch() {
#if ON_GPU
  return 3333;
#elif defined(CPU_BRANCH) && defined(NEEDS_FLAG) == defined(HAS_FLAG)
  return CPU_BRANCH;
#else
  return 1111;
#endif
}
SOURCE
cat >main.cpp <<'SOURCE'
#include <sycl/queue.hpp>
#include <cstdio>
#ifdef IMPORT
import IMPORT;
#endif
int main() {
  int taken = 0;
  sycl::queue().single_task([out = &taken] { *out = branch(); }).wait();
  std::printf("branch %d\n", taken);
}
SOURCE

build -include branch.hpp -march=native -MMD -MF main.d main.cpp
expect_branches
expect_output device_only.hpp cat main.d

# A precompiled header brings its tests, its kernels, and the macros of its own command.
{ echo '#include "branch.hpp"' && sed 's/int main/inline void run/' main.cpp; } >whole.hpp
build -x c++-header -fpch-instantiate-templates -DHAS_FLAG -DNEEDS_FLAG whole.hpp -o whole.pch
build -include-pch whole.pch -DNEEDS_FLAG -x c++ - <<<'int main() { run(); }'
expect_branches

printf 'module;\n#include "branch.hpp"\nexport module tests;\nexport using ::branch;\n' >tests.cppm
printf 'export module plain;\nexport inline int unrelated() { return 1; }\n' >plain.cppm
build -std=c++20 --precompile tests.cppm plain.cppm
build -std=c++20 -DIMPORT=plain -fprebuilt-module-path=. -include branch.hpp main.cpp plain.pcm
expect_branches

# A library's vector branch is left for its portable one, unless that changes a layout.
cat >vectors.hpp <<'SOURCE'
#include <emmintrin.h>
#include "branch.hpp"
inline int portable_branch(float* data) {
#ifdef __SSE2__
  return _mm_movemask_ps(_mm_rcp_ps(_mm_loadu_ps(data)));
#else
  return branch();
#endif
}
struct packet {
#if defined(__SSE2__) && defined(PADDED)
  float padding[4];
#endif
  float data[4];
};
SOURCE
sed 's/int taken = 0;/& packet p{};/; s/\[out/[in = \&p, out/; s/= branch()/= portable_branch(in->data)/' main.cpp >vectors.cpp
build -include vectors.hpp vectors.cpp
expect_branches
expect_error 'points to data with one layout on the host' build -include vectors.hpp -DPADDED -c vectors.cpp

printf '#if defined(__SYCL_DEVICE_ONLY__) && !defined(__NVPTX__)\n#error for GPUs\n#endif\n' >gpu_only.hpp
mkdir 'a,"b'
if [[ $device == gpu ]]; then
  expect_output "(for GPUs), so kernels run the host's branches" build -Werror -include gpu_only.hpp -include branch.hpp main.cpp
  # A GPU's own parse computes a long double as a double, unless the host would have to read it.
  sed 's/= branch()/= *out * 0.5L + branch()/' main.cpp >wide.cpp
  build -include branch.hpp -c wide.cpp
  sed 's/int taken = 0;/& long double scale = 1;/; s/\[out/[in = \&scale, out/; s/= branch()/= *in * branch()/' main.cpp >wide.cpp
  expect_error 'one layout on the host' build -include branch.hpp -c wide.cpp
  cp main.cpp branch.hpp device_only.hpp 'a,"b'
  TMPDIR=$PWD/'a,"b' env -C 'a,"b' sheaf++ -g --offload-arch=x86-64,sm_90 -include branch.hpp -c main.cpp
  exit 0 # the rest does not depend on the target
fi
expect_error 'for GPUs' build -include gpu_only.hpp -include branch.hpp -c main.cpp
expect_error 'precompiled into' build -std=c++20 -DIMPORT=tests -fprebuilt-module-path=. -c main.cpp

build -include branch.hpp -x c++ <(cat main.cpp)
expect_branches

build -include branch.hpp -save-temps main.cpp
expect_branches
expect_error 'branch.hpp tests __SYCL_DEVICE_ONLY__, but it was preprocessed' build -c main.ii
expect_output "run the host's branches [-Wsheaf-host-branch]" build -Wno-error=sheaf-host-branch main.ii
expect_output 'branch 1111' ./a.out

# Saved IR still knows that its source must be parsed again.
build -include branch.hpp -c -emit-llvm -Xclang -disable-llvm-passes main.cpp -o saved.bc
build saved.bc
expect_branches
