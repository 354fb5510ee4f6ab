#!/usr/bin/env bash
# From a fresh Debian 12 to a picture: installs what is missing, builds, and runs an example on two ranks.
#   jobs/quickstart.sh [NAME]    NAME is a case of inputs/; block-world if left out
# shellcheck source=jobs/common.sh
source "$(dirname "$0")/common.sh"

name=${1:-block-world}
results=results/$name
if [[ ! -f inputs/$name.toml ]]; then
  echo "$0: there is no inputs/$name.toml; choose among: $(basename -s .toml inputs/*.toml | xargs)" >&2
  exit 2
fi

stage "Packages"
jobs/install-packages.sh build view

stage "Build"
cmake --preset release --log-level=WARNING
cmake --build --preset release --target voxheat

stage "Run inputs/$name.toml on two ranks"
mpirun -n 2 build/voxheat run "inputs/$name.toml" -o "$results" --overwrite

stage "Picture and report"
view=()
if [[ -f inputs/$name.view ]]; then view=("@inputs/$name.view"); fi
build/voxheat-post picture "$results" -o "$results/picture.png" "${view[@]}"
build/voxheat-post report "$results" -o "$results/report.html" --picture "$results/picture.png"

stage "Done"
echo "The picture:  $results/picture.png"
echo "The report:   $results/report.html"
for index in "$results"/*.xmf2; do
  echo "In ParaView:  paraview $index"
done
