#!/usr/bin/env bash
# run cpu|cuda [SEED...]: runs the random kernels and graphs of a folder that `./dev fuzz --stage` made, on all processors.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
device=${1:?usage: run cpu|cuda [SEED...]}
shift
(($# > 0)) || set -- seeds/*

export LD_LIBRARY_PATH=$PWD/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} ONEAPI_DEVICE_SELECTOR="$device:*"
export SHEAF_CACHE_MEBIBYTES=0
# On the CPU each program runs at every level that the processor has. The lowest has no widened items.
export FUZZ_LEVELS=4
if [[ $device == cpu ]]; then
  FUZZ_LEVELS=1
  ! grep -qw avx2 /proc/cpuinfo || FUZZ_LEVELS+=' 3'
  ! grep -qw avx512vl /proc/cpuinfo || FUZZ_LEVELS+=' 4'
fi
# Each program's report is printed in one piece.
# shellcheck disable=SC2016
printf '%s\n' "${@##*/}" |
  xargs -P "$(nproc)" -I {} \
    bash -c 'report=$(for level in $FUZZ_LEVELS; do SHEAF_CPU_LEVEL=$level "seeds/$0" 2>&1 || exit; done && ./graphs "$0" 2>&1)
      status=$?; echo "$report"; exit $((status != 0))' {} |
  awk -v device="$device" -v programs=$# '
    { print; fflush() }
    / kernels agree on / { agree += $3; all += $5 }
    END { if (programs > 1) print agree + 0 " of " all + 0 " runs of kernels agree on " device }'
