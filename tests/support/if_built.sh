#!/usr/bin/env bash
# if_built.sh PROGRAM [ARG...]: for the benchmarks that an ordinary build and stage leave out.
if [[ ! -e $1 ]]; then
  echo "skipped: './dev bench' and './dev stage --all' build $1"
  exit 77
fi
exec "./$1" "${@:2}"
