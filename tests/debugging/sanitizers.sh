#!/usr/bin/env bash
# sanitizers.sh FLAG...: AddressSanitizer, UndefinedBehaviorSanitizer and both kinds of coverage reach kernels.
# shellcheck source=tests/debugging/kernels.sh
source "${BASH_SOURCE[0]%/*}/kernels.sh"
tools=$(dirname "$(realpath "$SHEAF_CLANG")")
for tool in llvm-symbolizer llvm-profdata llvm-cov; do [[ -x $tools/$tool ]] || skip "no $tool"; done
instrumentation=("-fsanitize=address,undefined" -fprofile-instr-generate -fcoverage-mapping --coverage)
echo 'int main() {}' | "$SHEAF_CLANG" -x c++ "${instrumentation[@]}" - -o probe || skip "clang lacks its runtimes"
export ASAN_SYMBOLIZER_PATH=$tools/llvm-symbolizer

build "${instrumentation[@]}" -gline-tables-only "$@"

LLVM_PROFILE_FILE=scale.profraw ./kernels scale >/dev/null
"$tools/llvm-profdata" merge scale.profraw -o scale.profdata
"$tools/llvm-cov" show kernels -instr-profile=scale.profdata -show-instantiations=false kernels.cpp >mapped
"$tools/llvm-cov" gcov --stdout kernels*.gcda >arcs
for expected in "twice 128" "store 128" "negative 0"; do
  read -r mark count <<<"$expected"
  grep -qE "^ *$(line "$mark")\| *$count\|" mapped || fail "llvm-cov counts $(grep "@$mark" mapped)"
  grep -qE "^ *${count/#0/#####}: *$(line "$mark"):.*@$mark" arcs || fail "gcov counts $(grep "@$mark" arcs)"
done

expect_clean
expect_report past_usm heap-buffer-overflow "#0 *$(at scale_load)" "after 512-byte region"
expect_report after_free heap-use-after-free "#0 *$(at scale_load)" "freed by"
expect_report past_buffer heap-buffer-overflow "#0 *$(at cell)" "after 128-byte region"
expect_report past_local heap-buffer-overflow "#0 *$(at publish)" "after 256-byte region"
expect_report past_private "$(at table):* index 4 out of bounds" stack-buffer-overflow "#0 *$(at table)"
expect_report assertion "assertion ?index >= 0? failed"
expect_report null "illegal address 0x0 at *$(at table)"
UBSAN_OPTIONS=halt_on_error=1 expect_report overflow "$(at table):* signed integer overflow"
