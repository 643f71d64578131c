#!/usr/bin/env bash
# Copies of structs and loads through restrict or loaded pointers take the GPU's fast forms, where that is safe.
# shellcheck source=tests/support/shell.sh
source "$SHEAF_TEST_SUPPORT"
# shellcheck source=tests/kernels/instructions.sh
source "$SHEAF_SOURCE_DIR/tests/kernels/instructions.sh"

ptx_of() { grep -l "\.entry .*$1" images/*.ptx | xargs cat; }

compile_to_ptx ../compiler/memory_access.cpp
expect_instructions by_value ld.param
expect_instructions large_copy 'ld.global(.v2)?.[bu](32|64)'
expect_no_output 'global.b8' ptx_of large_copy
expect_no_output 'global.u8' ptx_of large_copy
expect_instructions overlapping 'ld.global.v(4.[bu]32|2.[bu]64)'
expect_instructions streaming ld.global.nc
expect_no_output griddepcontrol ptx_of streaming
for kernel in store_comes_last one_array back_and_forth called_again; do
  expect_instructions $kernel griddepcontrol.wait ld.global
  expect_no_output ld.global.nc ptx_of $kernel
done
generic_load='\sld\.[bf]32'
if grep -qE "$generic_load" <(ptx_of through_table); then fail "a pointer from a table is not known to be global"; fi
grep -qE "$generic_load" <(ptx_of lends_private) || fail "a pointer that may be to private memory is taken for global"
[[ $(ptx_of strided_sum | grep -c ld.global) == 5 ]] || fail "a strided loop is not unrolled: $(ptx_of strided_sum)"
