#!/usr/bin/env bash
# on_device.sh host|cpu|cuda [NAME=VALUE...] COMMAND...
# Runs a test with only that device visible. Status 77 means skipped.
set -eu
device=$1
shift

# Asks the kernel and not Sheaf, so that a broken CUDA plugin fails the tests and does not skip them.
has_gpu() { compgen -G '/dev/nvidia[0-9]*' >/dev/null || [[ -e /dev/dxg ]]; }

if [[ $device == cuda ]] && { ! has_gpu || [[ -v SHEAF_TEST_NO_GPU_IMAGES ]]; }; then
  echo "skipped: no NVIDIA GPU, or the tests were not built for one"
  exit 77
fi
[[ $device == host ]] || export ONEAPI_DEVICE_SELECTOR="$device:*"
export SHEAF_CACHE_MEBIBYTES=0 # tests leave nothing in the home folder
while [[ $1 =~ ^[A-Za-z_0-9]+= ]]; do
  export "${1?}"
  shift
done
export SHEAF_TEST_SUPPORT=$PWD/shell.sh
read -ra wrapper <<<"${SHEAF_TEST_WRAPPER-}"
[[ $1 != *.sh ]] || set -- bash "$@"
exec "${wrapper[@]}" "$@"
