#!/usr/bin/env bash
if [[ ! -e bench_images ]]; then
  echo "skipped: './dev bench' and './dev stage --all' build bench_images"
  exit 77
fi
exec ./bench_images "$@"
