#!/usr/bin/env bash
# 1, 2 and 4 ranks give the same field, bit for bit, with and without staging on the host.
source "$SHEAF_TEST_SUPPORT"
command -v mpirun >/dev/null || skip "no mpirun"

# The ranks share one machine, which may have fewer cores than ranks and no user but root.
export OMPI_MCA_btl=self,vader OMPI_MCA_pml=ob1 OMPI_MCA_btl_vader_single_copy_mechanism=none
((EUID != 0)) || export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
solve() { mpirun --oversubscribe --bind-to none -n "$1" "$SHEAF_PROGRAM_DIR/mpi_heat" "${@:2}"; }

expected=$(solve 1 | grep '^checksum')
expect_output "$expected" solve 2
expect_output "$expected" solve 4
expect_output "$expected" solve 4 --stage-on-host
