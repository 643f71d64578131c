#!/usr/bin/env bash
# A plugin with version 1 of the table, and its shorter commands, still loads and works.
# shellcheck source=tests/support/shell.sh
source "$SHEAF_TEST_SUPPORT"

mkdir -p lib/sheaf
cp -P "$SHEAF_PREFIX"/lib/libsheaf.so* lib
cp "$SHEAF_PROGRAM_DIR/libsheaf-old.so" lib/sheaf

expected="free_memory(-, 0) free=40 ecc=1 can_access_peer(second, 0) enable_peer(second, 0) "
expected+="enter_context(-, 0) leave_context(-, 46) graph of 3 --one-- ++two++"
LD_LIBRARY_PATH=$PWD/lib ONEAPI_DEVICE_SELECTOR='old:*' expect_output "$expected" "$SHEAF_PROGRAM_DIR/old_plugin_user"
