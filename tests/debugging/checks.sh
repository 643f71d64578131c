#!/usr/bin/env bash
# --sheaf-check names the kernel, the items and the lines, also without -g.
# shellcheck source=tests/debugging/kernels.sh
source "${BASH_SOURCE[0]%/*}/kernels.sh"

build --sheaf-check -DTEST_DEVICE_PARSE
expect_clean
expect_report past_buffer marking "index 4 is out of range: dimension 0 has 4" "item {4, 0}" "$(at cell)"
expect_report past_row marking "index 8 is out of range: dimension 1 has 8" "item {0, 8}" "$(at cell)"
expect_report past_local reversing "index 64 is out of range" "item {63} of work-group {0}" "$(at publish)"
expect_report early_return parting "only part of work-group {1}" "item {0} waits at $(at helper)" \
  "item {5} has returned"
expect_report two_barriers parting "item {0} waits" "called from $(at other_way)" "item {5} waits" \
  "called from $(at one_way)"
expect_report some_lanes parting "only part of a sub-group" "item {0} waits at $(at lanes)" "item {5} has returned"
expect_report race reversing "race on local memory" "item {31} reads it at $(at fetch)" \
  "item {32} writes it at $(at publish)"
expect_report lockstep stepping "race on local memory" "item {31} writes" "item {0} reads"
expect_report scope_race adding "work-group {0} race" "item {0} writes it at $(at gather)" \
  "item {63} writes it at $(at gather)"
