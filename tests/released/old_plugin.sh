#!/usr/bin/env bash
# A plugin with each released version of the table still loads and works.
# shellcheck source=tests/support/shell.sh
source "$SHEAF_TEST_SUPPORT"

mkdir -p lib/sheaf
cp -P "$SHEAF_PREFIX"/lib/libsheaf.so* lib

# expect_calls RELEASE TEXT...
expect_calls() {
  cp "$SHEAF_PROGRAM_DIR/libsheaf-old-$1.so" lib/sheaf/libsheaf-old.so
  LD_LIBRARY_PATH=$PWD/lib ONEAPI_DEVICE_SELECTOR='old:*' expect_output "${*:2}" "$SHEAF_PROGRAM_DIR/old_plugin_user"
}

expect_calls 0.1 "free_memory(-, 0) free=40 ecc=1 can_access_peer(second, 0) enable_peer(second, 0)" \
  "enter_context(-, 0) leave_context(-, 46) graph of 3 --one-- ++two++"
expect_calls 0.2 "free=40 ecc=1 can_access_peer(second) set_peer_access(second)" \
  "enter_context(first) leave_context(first) --one-- ++two++"
