#!/usr/bin/env bash
# With -O0 -g, gdb stops in kernels, steps and prints their variables.
# shellcheck source=tests/debugging/kernels.sh
source "${BASH_SOURCE[0]%/*}/kernels.sh"
command -v gdb >/dev/null || skip "no gdb"
[[ $(gdb -nx -batch -ex run true 2>&1) == *"exited normally"* ]] || skip "gdb may not trace programs here"

# debug 'ARGUMENTS' 'BREAKPOINT' COMMAND...
debug() {
  local commands=() command
  for command in "tbreak $2" "run $1" "${@:3}"; do commands+=(-ex "$command"); done
  gdb -nx -batch -iex 'set debuginfod enabled off' "${commands[@]}" kernels 2>&1
}

# shellcheck disable=SC2016
for route in "" -DTEST_DEVICE_PARSE; do
  build -O0 -g $route
  expect_clean
  expect_output "results 31 96" ./kernels lockstep

  expect_in "$(debug scale "$(at scale) if before == 9" 'print factor' 'print data[5]' step 'print value' \
    backtrace finish next 'print doubled')" \
    '$1 = 3' '$2 = 35' '@twice' '$3 = 9' "#1 *$(at scale)" '$4 = 18' '@sign' '$5 = 18'
  # `next` must come back to the same item, though all the others run meanwhile.
  expect_in "$(debug 'reverse graph' "$(at barrier) if kept == 69" 'print own' 'print waits' next next \
    'print own' 'print kept' 'print other' 'print *first.first()@2')" \
    '$1 = 5' '$2 = true' '@fetch' '@difference' '$3 = 5' '$4 = 69' '$5 = 122' '$6 = {64, 65}'
  expect_in "$(debug add_up "$(at gather) if own == 3" 'print slots' 'print shared[2]')" '$1 = *: 64' '$2 = 2'
done
