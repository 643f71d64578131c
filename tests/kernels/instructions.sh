# shellcheck shell=bash
# Sourced by the tests that read PTX.

# compile_to_ptx FILE: leaves the PTX of each kernel of tests/kernels/FILE in images/.
compile_to_ptx() {
  [[ -n $SHEAF_CUDA_ROOT ]] || skip "no CUDA toolkit"
  sheaf++ -fsycl-targets=nvptx64-nvidia-cuda --offload-arch=sm_90 -fsycl-device-code-split=per_kernel -O0 \
    -c "$SHEAF_SOURCE_DIR/tests/kernels/$1" -o kernels.o
  sheaf-inspect --extract images kernels.o >/dev/null
}

# expect_instructions KERNEL PATTERN...: the kernel has each instruction, and uses no stack and no call.
expect_instructions() {
  local ptx pattern
  ptx=$(grep -l "\.entry .*$1" images/*.ptx) || fail "no PTX for $1"
  for pattern in "${@:2}"; do
    grep -Eq "^\s*$pattern" "$ptx" || fail "$1 has no $pattern: $(<"$ptx")"
  done
  if grep -Eq '\.local|^\s*call' "$ptx"; then fail "$1 uses the stack: $(<"$ptx")"; fi
}
