#!/usr/bin/env bash
# Matrices, copies, barriers, prefetches and native maths compile to the GPU's own instructions.
# shellcheck source=tests/support/shell.sh
source "$SHEAF_TEST_SUPPORT"
[[ -n $SHEAF_CUDA_ROOT ]] || skip "no CUDA toolkit"

sheaf++ --offload-arch=sm_75 --offload-arch=sm_90 -fsycl-device-code-split=per_kernel -O0 \
  -c "$SHEAF_SOURCE_DIR/tests/matrix/instructions.cpp" -o kernels.o
sheaf-inspect --extract images kernels.o >/dev/null

# expect ARCHITECTURE KERNEL PATTERN...: the kernel has each, or lacks it after a '!', and uses no stack.
expect() {
  local ptx pattern
  ptx=$(grep -l "\.entry .*$2" images/*"$1".ptx) || fail "no PTX for $2"
  for pattern in "${@:3}" '!(ld|st)\.local'; do
    if [[ $pattern == '!'* ]]; then
      ! grep -Eaq "${pattern:1}" "$ptx" || fail "$2 has ${pattern:1} on $1: $(tr -d '\0' <"$ptx")"
    else
      grep -Eaq "$pattern" "$ptx" || fail "$2 has no $pattern on $1: $(tr -d '\0' <"$ptx")"
    fi
  done
}

expect sm_90 half_product 'mma.*m16n8k16.*f32.f16' 'ldmatrix.*x4.shared' movmatrix 'st.global.v2' '!shfl' '!collective'
expect sm_75 half_product 'mma.*m16n8k8.*f32.f16' '!shfl'
expect sm_90 brain_product 'mma.*m16n8k16.*bf16' '!shfl'
expect sm_75 brain_product '!mma' shfl
expect sm_90 12awaited_copy 'cp.async.cg.shared.global.* 16;' 'cp.async.ca.shared.global.* 4;' cp.async.wait_all '!isspacep'
expect sm_75 12awaited_copy '!cp.async'
expect sm_90 unawaited_copy '!cp.async'
expect sm_90 split_barrier mbarrier.init mbarrier.arrive mbarrier.test_wait '!atom'
expect sm_75 split_barrier 'atom.acq_rel.cta.shared' '!mbarrier'
expect sm_75 hints prefetch.L2 tanh.approx.f32 tanh.approx.f16 ex2.approx.f16 'ld.global.v(4.[bf]32|2.b64)'
