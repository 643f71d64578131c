#!/usr/bin/env bash
# Results do not depend on whether, or when, a kernel gets variants.
source "$SHEAF_TEST_SUPPORT"
export SHEAF_LOG=1 SHEAF_CACHE_MEBIBYTES=50 SHEAF_CACHE_DIR="$PWD/a cache"

# run MODE: leaves the log in the file of that name.
run() {
  SHEAF_SPECIALIZATION=$1 "$SHEAF_PROGRAM_DIR/hot_kernels" >digests 2>"$1" || fail "$1: $(cat digests "$1")"
  [[ -e expected ]] || cp digests expected
  cmp digests expected || fail "other results with SHEAF_SPECIALIZATION=$1"
  expect_no_output 'stays as it is' cat "$1"
}

run Off
expect_no_output variant cat Off
run always
[[ $ONEAPI_DEVICE_SELECTOR == cuda* ]] || exit 0
expect_output 'with read-only loads' cat always

rm -r "$SHEAF_CACHE_DIR"
run on
for text in 'compiled a variant' 'the quickest replaces it' 'a graph takes'; do expect_output "$text" cat on; done
run on
expect_output 'loaded a variant' grep -m 1 variant on
