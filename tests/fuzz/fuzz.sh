#!/usr/bin/env bash
# The work of `./dev fuzz`, which has built the tools in the folder that is the first argument.
set -euo pipefail

usage() {
  cat <<'EOF'
usage: ./dev fuzz [OPTION...] [-- FLAG...]

Compares random kernels with plain host code, and random fused graphs with their eager commands, on each device
of this machine. FLAGs go to sheaf++.

  --seconds N    start new seeds for this long (default: 60)
  --kernels N    or until there are this many kernels
  --seed N       the first seed (default: from the clock)
  --only N       just this kernel of that seed
  --jobs N       seeds to work on at once (default: one for each processor)
  --stage DIR    keep the programs in this new folder, for `DIR/run cuda` on another machine
EOF
}

tests=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
build=$(realpath "$1")
shift
readonly kernels_in_file=100 generate=$build/programs/fuzz_generate
seconds=60 kernels='' seed=$((${EPOCHREALTIME//[^0-9]/} / 1000)) only='' jobs=$(nproc) stage=''
while (($# > 0)); do
  case $1=${2-} in
  --seconds=* | --kernels=* | --seed=* | --only=* | --jobs=*)
    [[ ${2-} =~ ^(0|[1-9][0-9]*)$ ]] || { echo "dev: $1 needs a number" >&2 && exit 2; }
    printf -v "${1#--}" %s "$2"
    ;;
  --stage=?*) stage=$2 ;;
  --=*) shift && break ;;
  --help=) usage && exit ;;
  *) usage >&2 && exit 2 ;;
  esac
  shift 2
done
flags=("$@")
[[ $* == *--offload-arch* ]] || read -ra flags <<<"$(<"$build/tests/fuzz/architectures") $*"
flags+=(--offload-arch={x86-64,x86-64-v3,x86-64-v4})
devices=(cpu)
! compgen -G '/dev/nvidia[0-9]*' >/dev/null || devices+=(cuda)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
folder=${stage:-$scratch/stage}
mkdir "$folder" "$folder/seeds" "$folder/lib" "$folder/lib/sheaf"
cp -a "$build"/lib/libsheaf.so* "$build/programs/libfuzz_harness.so" "$folder/lib"
find "$build/lib/sheaf" -name '*.so' ! -name libsheaf-compiler.so -exec cp {} "$folder/lib/sheaf" \;
find "$folder/lib" -type f -exec strip {} +
install "$tests/fuzz/run.sh" "$folder/run"
install --strip "$build/programs/fuzz_graphs" "$folder/graphs"

# compile SEED FIRST COUNT: leaves the compiler's messages in $scratch/SEED.log.
compile() {
  local chosen
  read -ra chosen < <("$generate" "$1")
  "$generate" "$@" "$scratch/$1.cpp" &&
    "$build/bin/sheaf++" -std=c++20 -w -s --offload-compress -I "$tests" "${chosen[@]}" "${flags[@]}" \
      "$scratch/$1.cpp" -L "$folder/lib" -lfuzz_harness -o "$folder/seeds/$1" &>"$scratch/$1.log"
}

# Halves the kernels until one is left that does not compile.
report_compile_failure() {
  local seed=$1 first=$2 count=$3 half
  cp "$scratch/$seed.log" "$scratch/$seed.whole.log"
  while half=$((count / 2)) && ((half > 0)); do
    if compile "$seed" "$first" "$half"; then first=$((first + half)) count=$((count - half)); else count=$half; fi
  done
  if compile "$seed" "$first" 1; then
    echo "seed $seed FAILS to compile, though no kernel does so alone: $(<"$scratch/$seed.whole.log")"
  else
    echo "seed $seed kernel $first FAILS to compile: $(cat "$scratch/$seed.log" "$scratch/$seed.cpp")"
  fi
  rm -f "$folder/seeds/$seed"
}

# check SEED FIRST COUNT
check() {
  local device failed=false
  if compile "$@"; then
    for device in "${devices[@]}"; do "$folder/run" "$device" "$1" || failed=true; done
  else
    report_compile_failure "$@"
    failed=true
  fi
  if $failed; then
    echo "seed $1 has the flags $("$generate" "$1"); repeat a kernel with ./dev fuzz --seed $1 --only N"
  else
    echo "$3" >>"$scratch/passed"
  fi
  [[ $stage ]] || rm -f "$folder/seeds/$1"
}

[[ -z $only ]] || kernels=1
started=0 seeds=0
: >"$scratch/passed"
while
  ((seeds < jobs)) || wait -n || true
  if [[ $kernels ]]; then ((started < kernels)); else ((seeds == 0 || SECONDS < seconds)); fi
do
  count=$kernels_in_file
  [[ -z $kernels ]] || ((kernels - started > count)) || count=$((kernels - started))
  check $((seed + seeds)) "${only:-0}" "$count" &
  started=$((started + count)) seeds=$((seeds + 1))
done
wait

failed=$((seeds - $(wc -l <"$scratch/passed")))
echo "$started kernels of seeds $seed to $((seed + seeds - 1)) on ${devices[*]}: $failed of $seeds seeds failed"
[[ -z $stage ]] || echo "$stage holds $(du --summarize --apparent-size --block-size=1M "$stage" | cut -f1) MiB"
((failed == 0))
