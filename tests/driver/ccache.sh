#!/usr/bin/env bash
# ccache reuses an object of sheaf++ exactly when nothing that goes into it has changed.
source "$SHEAF_TEST_SUPPORT"
command -v ccache >/dev/null || skip "no ccache"
export CCACHE_DIR=$PWD/cache CCACHE_CONFIGPATH=/dev/null CCACHE_STATSLOG=$PWD/outcome
unset CCACHE_DISABLE

# expect_outcome OUTCOME FLAG...
expect_outcome() {
  rm -f outcome
  ccache sheaf++ -fsycl --offload-arch="$target" -c a.cpp "${@:2}"
  grep -q "$1" outcome || fail "expected $1 but got: $(<outcome)"
}

write_source() { printf 'int f() {\n#ifdef %s\nreturn %s;\n#endif\nreturn 0; } // %s\n' "$macro" "$@" >a.cpp; }

if [[ $1 == cpu ]]; then
  macro=__SYCL_DEVICE_ONLY__ target=x86-64
else
  [[ -n $SHEAF_CUDA_ROOT ]] || skip "no CUDA toolkit"
  macro=__NVPTX__ target=compute_75
fi

write_source 1 comment
expect_outcome ^cache_miss
expect_outcome cache_hit
write_source 1 "another comment"
expect_outcome preprocessed_cache_hit

write_source 2 comment
expect_outcome ^cache_miss

if [[ $1 == gpu ]]; then
  macro=__SYCL_TARGET_NVIDIA_GPU_SM_75__
  for value in 3 4; do
    write_source $value comment
    expect_outcome ^cache_miss
  done
fi

for name in first other; do
  printf '.version 8.0\n.target sm_75\n.address_size 64\n.visible .entry %s() { ret; }\n' $name >kernel.ptx
  expect_outcome ^cache_miss --sheaf-attach=kernel.ptx
  expect_output $name sheaf-inspect a.o
done
