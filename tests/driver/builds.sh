#!/usr/bin/env bash
# sheaf++ as a drop-in compiler: the ways that build files call one.
source "$SHEAF_TEST_SUPPORT"

mkdir 'dossier été'
cd 'dossier été' || exit
echo '#define ANSWER 42' >'the answer.hpp'
cat >'mon noyau.c' <<'EOF'
#if SYCL_LANGUAGE_VERSION != 202012L || defined(__CUDACC__) || defined(__INTEL_LLVM_COMPILER)
#error wrong predefined macros
#endif
#include "the answer.hpp"
#include <CL/sycl.hpp>
int answer() {
  cl::sycl::queue queue;
  int* value = cl::sycl::malloc_shared<int>(1, queue);
  queue.single_task([=] { *value = ANSWER; }).wait();
  return *value;
}
EOF
cat >main.cpp <<'EOF'
#include <stdio.h>
int answer();
int main() { printf("answer %d\n", answer()); }
EOF

flags=(-std=c++17 -Wall -Wpedantic -Werror -fsycl --gcc-toolchain= -fsycl-targets=spir64)
[[ -z $SHEAF_CUDA_ROOT ]] || flags+=(-fsycl-targets=nvptx64-nvidia-cuda -Xsycl-target-backend --cuda-gpu-arch=sm_70)
"$SHEAF_PREFIX/lib/sheaf/clang/bin/clang++" "${flags[@]}" -MD -c -x c++ 'mon noyau.c' main.cpp
expect_output 'the\ answer.hpp' cat 'mon noyau.d'
expect_output 'CL/sycl.hpp' cat 'mon noyau.d'
[[ -z $SHEAF_CUDA_ROOT ]] || expect_output sm_70 sheaf-inspect 'mon noyau.o'

sheaf++ "${flags[@]}" 'mon noyau.o' -x c++ main.cpp -o 'le programme'
expect_output 'answer 42' './le programme'

sheaf++ -fsycl -fsycl-link 'mon noyau.o' main.o -o device.o
g++ 'mon noyau.o' main.o device.o -L"$SHEAF_PREFIX/lib" -lsheaf -Wl,-rpath,"$SHEAF_PREFIX/lib" -o linked
expect_output 'answer 42' ./linked

expect_output '*value = 42' sheaf++ -E -x c++ 'mon noyau.c'

# Longer than the system allows a single argument to be.
printf -- '-DLONG=%0200000d -DSHORT=\\"found\\"' 0 >long.rsp
expect_output '"found"' sheaf++ @long.rsp -E -x c++ - <<<SHORT

# As Windows editors save one.
printf '\357\273\277-DSHORT=saved\r\n' >saved.rsp
expect_output saved sheaf++ @saved.rsp -E -x c++ - <<<SHORT
iconv -f UTF-8 -t UTF-16 saved.rsp >wide.rsp
expect_error 'not UTF-16' sheaf++ @wide.rsp -E -x c++ - <<<SHORT

# A library exports what it instantiates explicitly, whatever its other files do with the same template.
cat >task.hpp <<'EOF'
#include <sycl/queue.hpp>
template <class T> struct task {
  virtual void run(T* out);
};
template <class T> void task<T>::run(T* out) { sycl::queue().single_task([=] { *out = 42; }).wait(); }
template <class T> void run_task(T* out) { task<T>().run(out); }
EOF
echo 'template struct task<int>; template void run_task(int*);' >explicit.cpp
echo 'task<int>* make() { return new task<int>; } auto* address() { return &run_task<int>; }' >implicit.cpp
cat >user.cpp <<'EOF'
extern template struct task<int>;
extern template void run_task(int*);
int main() { int first = 0, second = 0; task<int>().run(&first), run_task(&second); return first + second != 84; }
EOF
sheaf++ --offload-arch=x86-64 -include task.hpp -fPIC -shared implicit.cpp explicit.cpp -o libtask.so
sheaf++ --offload-arch=x86-64 -include task.hpp user.cpp ./libtask.so -o user
ONEAPI_DEVICE_SELECTOR='cpu:*' ./user
