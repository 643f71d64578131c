#!/usr/bin/env bash
# Parses that serve several targets, and work that is spread over threads.
# shellcheck source=tests/support/shell.sh
source "$SHEAF_TEST_SUPPORT"
[[ $SHEAF_CUDA_ROOT ]] || skip "no CUDA toolkit"

cat >kernel.hpp <<'SOURCE'
#include <sycl/detail/builtins.hpp>
#include <sycl/detail/kernel_entry.hpp>
inline int value();
struct kernel { void operator()() const { *p = value(); } int* p; };
auto* slot = sycl::detail::slot_of_entry<kernel, kernel, kernel, sheaf::abi::kernel_kind::single_task, 1>();
SOURCE

# expect_parses COUNT VALUES <<<BODY: VALUES are what `value` gives for sm_75, sm_80 and sm_90.
expect_parses() {
  { printf '#include "kernel.hpp"\ninline int value() {\n' && cat && printf '#endif\nreturn 7000;\n}\n'; } >file.cpp
  sheaf++ --offload-arch=compute_75,compute_80,compute_90 -w -ftime-trace=trace.json -c file.cpp
  rm -rf images
  sheaf-inspect --extract images file.o >/dev/null
  local values parses
  values=$(for number in 75 80 90; do grep -aoh '\b700[0-9]\b' images/*sm_$number*.ptx; done | xargs)
  parses=$(sed -n 's/.*"Total Sheaf: device parse","args":{"count":\([0-9]*\).*/\1/p' trace.json)
  [[ $parses == "$1" && $values == "$2" ]] || fail "$parses parses gave $values, not $1 and $2"
}
device=$'#ifdef __SYCL_DEVICE_ONLY__\n'
expect_parses 1 '7001 7001 7001' <<<"$device return 7001;"
expect_parses 1 '7002 7002 7002' <<<$'#ifdef __NVPTX__\n return 7002;'
expect_parses 2 '7002 7002 7002' <<<"$device"$'#ifdef __NVPTX__\n return 7002;\n#endif'
expect_parses 2 '7002 7002 7002' <<<"$device"$'#if __has_builtin(__nvvm_bar_sync)\n return 7002;\n#endif'
# The CPU tries its parse twice, as the assembly might be a vector library's.
expect_parses 3 '7003 7003 7003' <<<"$device"'asm volatile("membar.gl;"); return 7003;'
expect_parses 3 '7000 7004 7004' <<<"$device"$'#if __SYCL_CUDA_ARCH__ >= 800\n return 7004;\n#endif'
expect_parses 3 '7000 7000 7005' <<<"$device"$'#ifdef __SYCL_TARGET_NVIDIA_GPU_SM_90__\n return 7005;\n#endif'
expect_parses 3 '7006 7007 7008' <<<$'#ifdef __SYCL_CUDA_ARCH__\n return 7006 + __SYCL_CUDA_ARCH__ / 100 - 7;'
# Exported functions keep the calling convention that they have in objects of earlier releases.
echo 'SYCL_EXTERNAL void exported() {}' >>kernel.hpp
expect_parses 2 '7001 7001 7001' <<<"$device return 7001;"

# A toolkit whose ptxas notes whether another runs beside it, and waits for that if told to.
mkdir -p toolkit/bin
ln -s "$SHEAF_CUDA_ROOT"/{include,nvvm} toolkit
ln -s "$SHEAF_CUDA_ROOT"/bin/{fatbinary,nvcc} toolkit/bin
cat >toolkit/bin/ptxas <<SCRIPT
#!/bin/sh
case "\$*" in *.ptx*)
  if mkdir "$PWD/running" 2>/dev/null; then
    for tick in \$(seq "\$TICKS"); do [ -e "$PWD/overlap" ] || sleep 0.05; done
    rmdir "$PWD/running"
  else touch "$PWD/overlap"; fi ;;
esac
exec "$SHEAF_CUDA_ROOT/bin/ptxas" "\$@"
SCRIPT
chmod +x toolkit/bin/ptxas
mkfifo tokens
exec 8<>tokens 9<>tokens

# build OVERLAPS SERVER FLAG...
build() {
  rm -f overlap
  TICKS=$([[ $1 == yes ]] && echo 600 || echo 4) MAKEFLAGS="-j3 --jobserver-auth=$2" \
    sheaf++ --cuda-path=toolkit --offload-arch=sm_75,sm_80,sm_90 "${@:3}" -w -c file.cpp
  [[ $([[ -e overlap ]] && echo yes || echo no) == "$1" ]] || fail "two assemblers at once with ${*:2}: not $1"
  [[ -e first.o ]] || cp file.o first.o
  cmp file.o first.o || fail "the object depends on the threads"
}
build no "fifo:$PWD/tokens"
printf ab >&9
build yes "fifo:$PWD/tokens"
build yes 8,9
build no 8,9 --offload-jobs=1
# make has closed its pipe, and the number is another file's.
build no 8,1
read -r -t 1 -N 3 -u 8 left || true
[[ $left == ab || $left == ba ]] || fail "the job server has the tokens '$left'"
