#!/usr/bin/env bash
# What is in objects, archives and programs, as sheaf-inspect and SHEAF_LOG show it.
source "$SHEAF_TEST_SUPPORT"
export ONEAPI_DEVICE_SELECTOR='cpu:*'

cat >caller.cpp <<'EOF'
#include <sycl/queue.hpp>
SYCL_EXTERNAL int twice(int);
namespace {
struct call_twice {
  void operator()() const { *value = twice(21); }
  int* value;
};
}
int main() {
  int value = 0;
  sycl::queue().single_task(call_twice{&value}).wait();
  return value != 42;
}
EOF
cat >a_file_with_a_long_name.cpp <<'EOF'
#include <sycl/detail/builtins.hpp>
SYCL_EXTERNAL int twice(int value) { return 2 * value; }
EOF
echo 'int twice(int value) { return 2 * value; }' >host_only.cpp

flags=(-c --offload-arch=x86-64 --offload-arch=x86-64-v2 --offload-compress)
[[ -z $SHEAF_CUDA_ROOT ]] || flags+=(--offload-arch=sm_90)
sheaf++ "${flags[@]}" caller.cpp a_file_with_a_long_name.cpp host_only.cpp
mv caller.o first.o
sheaf++ "${flags[@]}" caller.cpp
cmp first.o caller.o || fail 'the same source and flags gave different objects'

expect_output 'no device code' sheaf-inspect host_only.o
expect_no_output __sheaf_register nm host_only.o
expect_output 'kernel (anonymous namespace)::call_twice: single_task' sheaf-inspect caller.o
expect_output 'compressed with zstd' sheaf-inspect caller.o
[[ -z $SHEAF_CUDA_ROOT ]] || expect_output '"architecture": "sm_90"' sheaf-inspect --json caller.o

ar rcs libtwice.a host_only.o a_file_with_a_long_name.o
ar rcsT libthin.a a_file_with_a_long_name.o
expect_output 'in a_file_with_a_long_name.o' sheaf-inspect libtwice.a
expect_output 'exports twice(int)' sheaf-inspect libthin.a

expect_error 'twice(int)' sheaf++ caller.o -o unlinked
sheaf++ caller.o host_only.o -o unresolved
expect_error 'calls twice(int)' ./unresolved

sheaf++ caller.o libthin.a -Wl,--gc-sections -o program
strip program
expect_output 'cpu x86-64 elf of caller.cpp: choice 2' env SHEAF_LOG=1 ./program
expect_output 'loaded cpu x86-64-v2 elf of a_file_with_a_long_name.cpp' env SHEAF_LOG=1 ./program
SHEAF_TRACE=trace.json ./program
expect_output 'image load' cat trace.json

sheaf-inspect --json --extract images program >program.json
cat >read.cmake <<'EOF'
file(READ program.json json)
string(JSON import GET "${json}" units 0 images 0 imports 0)
string(JSON export GET "${json}" units 1 images 0 exports 0)
message("${import} from ${export}")
EOF
expect_output 'twice(int) from twice(int)' cmake -P read.cmake
expect_output 'U _Z5twicei' nm images/0-0-*.caller.x86-64-v2.elf

cp caller.o $'été \xe9t\xe9 \xed\xa0\x80.o'
expect_output '"été \u00e9t\u00e9 \u00ed\u00a0\u0080.o"' sheaf-inspect --json été*.o

head -c 500 caller.o >short.o
head -c 500 libtwice.a >short.a
expect_error truncated sheaf-inspect short.o
expect_error truncated sheaf-inspect short.a
expect_error 'No such file' sheaf-inspect absent.o
expect_error 'no object, archive' sheaf-inspect caller.cpp
expect_error "unknown option '--jsn'" sheaf-inspect --jsn caller.o
expect_output 'usage:' sheaf-inspect --help
expect_output 'sheaf-inspect 0.' sheaf-inspect --version

printf '.version 7.0\n.target sm_70\n.entry idle() { ret; }\n' >idle.ptx
sheaf++ -c host_only.cpp --sheaf-attach=idle.ptx --sheaf-unit-id=extras -o attached.o
expect_output 'unit id extras' sheaf-inspect attached.o
expect_output 'kernel idle: foreign' sheaf-inspect attached.o
expect_error absent.fatbin sheaf++ -c host_only.cpp --sheaf-attach=absent.fatbin --sheaf-unit-id=extras
expect_error 'not a CUDA fat binary' sheaf++ -c host_only.cpp --sheaf-attach=caller.cpp --sheaf-unit-id=extras
