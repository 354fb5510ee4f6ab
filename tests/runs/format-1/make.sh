#!/usr/bin/env bash
# How checkpoint.h5.gz was made: tests/runs/format-1/make.sh build/voxheat
# It stands for the checkpoints that users have, so never make it again. A new format gets a folder of its own.
set -euo pipefail

here=$(dirname "$0")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mpirun -n 3 --oversubscribe "$1" run "$here/bar.toml" -o "$scratch/out" --set time.end=1 --set checkpoint.every=1
gzip -9 --no-name <"$scratch/out/checkpoint/step_000000080.h5" >"$here/checkpoint.h5.gz"
