#!/usr/bin/env bash
# Runs the cookbooks, all or those named, and renders their pictures into this folder.
# shellcheck source=jobs/common.sh
source "$(dirname "$0")/../../jobs/common.sh"
build=${BUILD:-build}

# Rendering at twice the size smooths the edges, and a palette of 256 colors keeps the files small.
render() {
  local name=$1 picture=docs/pictures/$2.png
  "$build/voxheat-post" picture "results/$name" "@inputs/$name.view" -o "$picture" \
    --size $((2 * $3)) $((2 * $4)) "${@:5}"
  /usr/bin/python3 - "$picture" <<'END'
import sys
from PIL import Image
picture = Image.open(sys.argv[1]).convert("RGB").reduce(2)
picture.quantize(256, Image.MAXCOVERAGE, kmeans=3).save(sys.argv[1], optimize=True)
END
}

names=("$@")
(($# > 0)) || mapfile -t names < <(basename -s .toml inputs/*.toml)
for name in "${names[@]}"; do
  stage "$name"
  mpirun -n 2 "$build/voxheat" run "inputs/$name.toml" --overwrite --quiet
  render "$name" "$name" 880 500
  if [[ $name == block-world ]]; then render "$name" headline 1400 640 --zoom 1.65 --view -68 24; fi
done
