#!/usr/bin/env bash
# fusion_settings.sh cpu|cuda: the variables that steer fusion, and what it says.
source "$SHEAF_TEST_SUPPORT"
heat=("$SHEAF_PROGRAM_DIR/heat" --size 100 --steps 100)
export SHEAF_LOG=1

expect_output 'fused 5 commands' "${heat[@]}"
expect_output 'is not fused with what comes before it: one of its items touches' "${heat[@]}"
expect_no_output 'fused' env SHEAF_FUSION=off "${heat[@]}"
expect_no_output 'fused' env SHEAF_FUSION=OFF "${heat[@]}"
expect_output 'fused 2 commands' env SHEAF_FUSION=wait "$SHEAF_PROGRAM_DIR/fuzz_graphs" 1 10
expect_output 'fused 3 commands' "$SHEAF_PROGRAM_DIR/released_summaries-0.2"
expect_output 'compiled without summaries' env SHEAF_FUSION=wait "$SHEAF_PROGRAM_DIR/released_program-0.1"
[[ $1 == cuda ]] || exit 0

export SHEAF_CACHE_MEBIBYTES=10 SHEAF_CACHE_DIR="$PWD/a cache"
compiled='compiled a fused kernel'
expect_output "$compiled" "${heat[@]}"
expect_no_output "$compiled" "${heat[@]}"
truncate --size=-100 "$SHEAF_CACHE_DIR"/*
expect_output "$compiled" "${heat[@]}"
expect_no_output "$compiled" "${heat[@]}"
touch file
expect_output 'fused 5 commands' env SHEAF_CACHE_DIR="$PWD/file/cache" "${heat[@]}"
