# shellcheck shell=bash
# Sourced by the scripts that run kernels.cpp.
# shellcheck source=tests/support/shell.sh
source "$SHEAF_TEST_SUPPORT"
cp "$SHEAF_SOURCE_DIR/tests/debugging/kernels.cpp" .
export SHEAF_CPU_THREADS=1

build() { sheaf++ --offload-arch=x86-64 "$@" kernels.cpp -o kernels; }

# line MARK: the number of the line with that mark. at MARK: the same after the file's name.
line() { grep -n "// @$1\$" kernels.cpp | cut -d: -f1; }
at() { echo "kernels.cpp:$(line "$1")"; }

# expect_in TEXT PATTERN...: TEXT has the patterns, in their order.
expect_in() {
  local IFS='*'
  # shellcheck disable=SC2053
  [[ $1 == *${*:2}* ]] || fail "expected '${*:2}' in: $1"
}

# expect_report CASE PATTERN...: the case fails and prints the patterns, both eagerly and in a graph.
expect_report() {
  local mode output
  for mode in "" graph; do
    if output=$(./kernels "$1" $mode 2>&1); then fail "$1 $mode succeeded: $output"; fi
    expect_in "$output" "${@:2}"
  done
}

# The correct kernels print their results and nothing else.
expect_clean() {
  local name results mode output
  while read -r name results; do
    for mode in "" graph; do
      output=$(SHEAF_CPU_THREADS=2 ./kernels "$name" $mode 2>&1) || fail "$name $mode failed: $output"
      [[ $output == "results $results" ]] || fail "$name $mode printed: $output"
    done
  done <<'CASES'
scale 0 889
reverse 63 -63
add_up 2016 127
cooperate 2080 2080
mark 0 127
CASES
}
