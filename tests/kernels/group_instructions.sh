#!/usr/bin/env bash
# Collectives, atomics and local memory compile to the GPU's own instructions.
# shellcheck source=tests/support/shell.sh
source "$SHEAF_TEST_SUPPORT"
# shellcheck source=tests/kernels/instructions.sh
source "$SHEAF_SOURCE_DIR/tests/kernels/instructions.sh"

compile_to_ptx group_instructions.cpp
expect_instructions 8shuffles 'shfl.sync.down.*, -1;' shfl.sync.up shfl.sync.bfly shfl.sync.idx
expect_instructions 5votes 'vote.sync.ballot.*, -1;' bar.red
expect_instructions group_sum redux.sync.add st.shared ld.shared
expect_instructions 7atomics atom.relaxed.cta.shared.add.u32 atom.relaxed.gpu.global.add.f32 \
  atom.relaxed.gpu.global.max.s32 fence.sc.gpu ld.acquire.sys.global
expect_instructions read_only_load ld.global.nc
expect_instructions transpose st.shared bar.sync ld.shared
expect_instructions dot_product fma.rn.f32 shfl.sync.down atom.acq_rel.gpu.global.add

# A real group keeps private_memory in a register, and needs a barrier only after each scope.
real=$(sed -n '/entry.*real_group_kernel.*real_tile/,/^}/p' images/*.ptx | tr -d '\0')
[[ $(grep -c bar.sync <<<"$real") == 2 && $real == *st.shared* && $real != *.local* ]] || fail "real_tile is $real"
! grep -qa 'real_group_kernel.*racing_items' images/*.ptx || fail 'items that race run side by side'
