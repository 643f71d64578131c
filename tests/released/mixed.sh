#!/usr/bin/env bash
# The program of each release, and today's, runs with the library of each.
# shellcheck source=tests/support/shell.sh
source "$SHEAF_TEST_SUPPORT"

for library in "$@"; do
  cp "$SHEAF_PROGRAM_DIR/partner-$library.so" libpartner.so
  for program in "$@"; do
    LD_LIBRARY_PATH=$PWD:$SHEAF_PREFIX/lib "$SHEAF_PROGRAM_DIR/caller-$program" ||
      fail "the program of $program with the library of $library"
  done
done
