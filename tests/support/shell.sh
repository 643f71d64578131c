# shellcheck shell=bash
# Sourced by shell tests. Puts Sheaf's programs on PATH and moves to a scratch folder.
# Sets SHEAF_PREFIX (with bin/ and lib/) and SHEAF_PROGRAM_DIR (the built tests and examples). Tests that
# are not staged also get SHEAF_SOURCE_DIR, SHEAF_CLANG and SHEAF_CUDA_ROOT (empty without a toolkit).
set -euo pipefail

export SHEAF_PROGRAM_DIR=$PWD
export SHEAF_PREFIX=${PWD%/*}
PATH=$SHEAF_PREFIX/bin:$PATH

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
  echo "FAILED at line ${BASH_LINENO[-2]}: $*" >&2
  exit 1
}

skip() {
  echo "skipped: $*"
  exit 77
}

# expect_output TEXT COMMAND...: the command succeeds and prints TEXT.
expect_output() {
  local output
  output=$("${@:2}" 2>&1) || fail "${*:2} failed: $output"
  [[ $output == *"$1"* ]] || fail "${*:2} did not print '$1' but: $output"
}

# expect_no_output TEXT COMMAND...: the command succeeds and does not print TEXT.
expect_no_output() {
  local output
  output=$("${@:2}" 2>&1) || fail "${*:2} failed: $output"
  [[ $output != *"$1"* ]] || fail "${*:2} printed '$1' in: $output"
}

# expect_error TEXT COMMAND...: the command fails and prints TEXT.
expect_error() {
  local output
  if output=$("${@:2}" 2>&1); then fail "${*:2} succeeded: $output"; fi
  [[ $output == *"$1"* ]] || fail "${*:2} did not print '$1' but: $output"
}
