#!/usr/bin/env bash
# Fuzzes the parsers with libFuzzer under the address and undefined-behavior sanitizers, one after another.
#
#     tests/fuzz/run.sh [SECONDS [TARGET...]]
#
# The default is 600 seconds for each folder of seeds/. Needs the packages clang and libclang-rt-14-dev.
# The corpus and any findings stay in $FUZZ_BUILD (build-fuzz). Once a finding is mended, add it to seeds/ as finding-*.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
build=${FUZZ_BUILD:-$root/build-fuzz}
seconds=${1:-600}
targets=("${@:2}")
if [[ ${#targets[@]} -eq 0 ]]; then
  for folder in "$root"/tests/fuzz/seeds/*/; do targets+=("$(basename "$folder")"); done
fi

flags="-O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"
cmake -S "$root" -B "$build" -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=Debug \
  -DCMAKE_CXX_FLAGS_DEBUG="$flags"
cmake --build "$build" --target fuzzer

for target in "${targets[@]}"; do
  mkdir -p "$build/corpus/$target"
  FUZZ_TARGET=$target "$build/tests/fuzz/fuzzer" -max_total_time="$seconds" -max_len=4096 -timeout=20 \
    -rss_limit_mb=4096 -print_final_stats=1 -artifact_prefix="$build/finding-$target-" \
    "$build/corpus/$target" "$root/tests/fuzz/seeds/$target"
done
